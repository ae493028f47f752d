/* Tries every way to split the points between the passes. The best pass for a line is independent
 * of the rest of the shape, so each is searched for once. */
#include "engine/fused_planner.h"

#include "engine/fused_cost.h"

#include <math.h>

/* Damage to one point must reach enough words to show as round-off in one of them. */
#define MIN_HEIGHT 64
#define MIN_WIDTH 8
#define MAX_LINE 7168

/* A CPU's local memory is its cache. */
#define CPU_LOCAL_BYTES (256U << 10)

/* An NVIDIA multiprocessor has four schedulers, each with its own registers. AMD's compute units
 * are close enough for a model. */
#define SCHEDULERS 4
#define SCHEDULER_REGISTERS 512 /* Per lane. */
#define MAX_REGISTERS 255
#define AMPLE_REGISTERS 160 /* No kernel takes many more, so a higher cap would change nothing. */
#define MAX_GROUPS_PER_UNIT 16
#define RESERVED_LOCAL_BYTES 1024

/* Beyond this many groups on a unit, their polling slows the resident kernel more than launches. */
#define MAX_RESIDENT_PER_UNIT 3

static const uint32_t group_sizes[] = {1, 32, 64, 96, 128, 160, 192, 256, 320, 384, 512};

typedef struct {
    Pass pass;
    double cost; /* Infinite while there is no pass. */
} Choice;

/* The best passes for a line, by group size and by groups on a unit less one. */
typedef struct {
    Choice choices[G_N_ELEMENTS(group_sizes)][MAX_GROUPS_PER_UNIT];
} Line;

typedef struct {
    const GpuLimits *limits;
    uint32_t points;
    uint32_t resident_per_unit;   /* Set only when planning the resident form. */
    Line *lines[2][MAX_LINE + 1]; /* By kind and length; NULL is yet to be searched. */
    RankedShape *best;
    unsigned n_best;
} Planner;

static uint32_t registers_needed(const Pass *pass)
{
    uint32_t points = 0;
    for (unsigned s = 0; s < pass->stages; s++)
        points = MAX(points, pass->radices[s] * (s == pass_core(pass) ? 2U : 1U));
    const bool pairs_rounds = pass->kind == PASS_COLUMNS && pass_carry_rounds(pass) % 2 == 0;
    return MAX(64 + 4 * points, pairs_rounds ? 62 + 11U * pass->radices[0] : 0);
}

static uint32_t registers_offered(uint32_t threads, uint32_t groups)
{
    const uint32_t warps = (groups * (threads / WARP) + SCHEDULERS - 1) / SCHEDULERS;
    return MIN(SCHEDULER_REGISTERS / warps / 8 * 8, MAX_REGISTERS);
}

static uint32_t groups_in_local_memory(const GpuLimits *limits, uint32_t bytes)
{
    if (bytes > (limits->is_cpu ? MIN(limits->local_bytes, CPU_LOCAL_BYTES) : limits->local_bytes))
        return 0;
    return CLAMP(limits->unit_local_bytes / (bytes + RESERVED_LOCAL_BYTES), 1, MAX_GROUPS_PER_UNIT);
}

static void keep_cheaper(Choice *choice, Pass pass, double cost)
{
    if (cost < choice->cost)
        *choice = (Choice){pass, cost};
}

/* Tries each number of groups that fits on a unit. Only a register cap can make it less than the
 * most. */
static void consider_launched_pass(const Planner *planner, Pass pass, Choice *choices)
{
    const GpuLimits *limits = planner->limits;
    for (uint32_t groups = groups_in_local_memory(limits, pass_local_bytes(&pass)); groups;
         groups--) {
        const uint32_t offered =
            limits->is_cpu ? MAX_REGISTERS : registers_offered(pass.threads, groups);
        if (offered < registers_needed(&pass))
            continue;
        pass.registers = limits->ptx ? offered : 0;
        keep_cheaper(choices + groups - 1, pass,
                     cost_of_pass(&pass, planner->points, groups, limits));
        if (!limits->ptx || offered >= AMPLE_REGISTERS)
            return;
    }
}

/* Addresses stay in registers from one squaring to the next. */
static void consider_resident_pass(const Planner *planner, Pass pass, Choice *choices)
{
    const uint32_t groups = planner->resident_per_unit;
    pass.cached = pass.stages;
    pass.sparse = groups > 2;
    pass.registers = registers_offered(pass.threads, groups);
    if (pass.registers >= registers_needed(&pass) + 24)
        keep_cheaper(choices + groups - 1, pass,
                     cost_of_resident_pass(&pass, planner->points, groups, planner->limits));
}

static bool suits_group_size(const Planner *planner, const Pass *pass)
{
    const uint32_t tile = 2 * pass_length(pass) * pass_tiles_together(pass);
    if (pass->doubled && (pass->threads % (2 * WARP) || planner->points % tile))
        return false;
    if (planner->limits->is_cpu)
        return pass->threads == 1;
    return pass->threads >= WARP && pass->threads <= planner->limits->group_size &&
           (pass->threads == WARP || pass->threads <= tile / 6) &&
           (pass->threads >= tile / 48 || 2 * pass->threads > planner->limits->group_size);
}

/* Tries the ways to run a pass whose radices are set. */
static void consider_settings(const Planner *planner, Pass pass, Line *line)
{
    pass.teams = 1;
    pass.padded = pass.sparse = !planner->limits->is_cpu;
    for (size_t size = 0; size < G_N_ELEMENTS(group_sizes); size++) {
        pass.threads = group_sizes[size];
        if (planner->resident_per_unit && pass.threads >= WARP)
            consider_resident_pass(planner, pass, line->choices[size]);
        if (planner->resident_per_unit || !suits_group_size(planner, &pass))
            continue;
        const uint32_t warps = MAX(pass.threads / WARP, 1);
        const bool has_teams =
            planner->limits->ptx && pass.kind == PASS_ROWS && pass.radices[0] % warps == 0;
        /* Rows use the twiddles of their last stage once; those of the others, if not cached,
         * would be held in registers for the way back. */
        for (pass.cached = pass.stages - 1; pass.cached <= pass.stages - (pass.kind == PASS_ROWS);
             pass.cached++) {
            pass.teams = has_teams ? warps : 1;
            if (pass.teams > 1)
                consider_launched_pass(planner, pass, line->choices[size]);
            pass.teams = 1;
            consider_launched_pass(planner, pass, line->choices[size]);
        }
    }
}

/* The columns' last stage takes its blocks in pairs. */
static bool has_valid_radices(const Pass *pass)
{
    const unsigned radix = pass->radices[pass_core(pass)];
    return pass->kind == PASS_COLUMNS ? radix <= 8 && pass_blocks(pass, pass->stages - 1) % 2 == 0
                                      : 8 % radix == 0;
}

/* Tries every list of `stages` radices whose product is `length`, counting like an odometer. */
static void consider_radices(const Planner *planner, Pass pass, uint32_t length, Line *line)
{
    const unsigned last = pass.stages - 1;
    unsigned s = 0;
    pass.radices[0] = 1;
    while (pass.radices[0] < MAX_RADIX || s > 0) {
        if (pass.radices[s] == MAX_RADIX) {
            s--;
            continue;
        }
        pass.radices[s]++;
        const uint32_t blocks = pass_blocks(&pass, s + 1), rest = length / blocks;
        if (length % blocks || rest == 1)
            continue;
        if (s + 1 < last) {
            pass.radices[++s] = 1;
        } else if (rest <= MAX_RADIX) {
            pass.radices[last] = (uint8_t)rest;
            if (has_valid_radices(&pass))
                consider_settings(planner, pass, line);
        }
    }
}

static Choice cheapest(const Line *line)
{
    Choice best = {.cost = INFINITY};
    for (size_t size = 0; size < G_N_ELEMENTS(group_sizes); size++)
        for (size_t i = 0; i < MAX_GROUPS_PER_UNIT; i++)
            keep_cheaper(&best, line->choices[size][i].pass, line->choices[size][i].cost);
    return best;
}

static Line *search_line(const Planner *planner, PassKind kind, uint32_t length)
{
    Line *line = g_new0(Line, 1);
    for (size_t size = 0; size < G_N_ELEMENTS(group_sizes); size++)
        for (size_t i = 0; i < MAX_GROUPS_PER_UNIT; i++)
            line->choices[size][i].cost = INFINITY;
    /* Only the resident form can gain from more than one spare stage. */
    for (unsigned stages = 2, most = MAX_STAGES; stages <= most; stages++) {
        consider_radices(planner, (Pass){.kind = kind, .stages = stages}, length, line);
        if (kind == PASS_COLUMNS && !planner->resident_per_unit)
            consider_radices(planner, (Pass){.kind = kind, .stages = stages, .doubled = true},
                             length, line);
        if (!isinf(cheapest(line).cost) && !planner->resident_per_unit)
            most = MIN(most, stages + 1);
    }
    return line;
}

static const Line *find_line(Planner *planner, PassKind kind, uint32_t length)
{
    Line **line = &planner->lines[kind][length];
    if (!*line)
        *line = search_line(planner, kind, length);
    return *line;
}

static void keep_if_best(Planner *planner, FusedShape shape, double cost)
{
    if (isinf(cost))
        return;

    unsigned rank = planner->n_best;
    for (; rank > 0 && cost < planner->best[rank - 1].cycles; rank--)
        if (rank < PLANNER_RANKS)
            planner->best[rank] = planner->best[rank - 1];
    if (rank < PLANNER_RANKS)
        planner->best[rank] = (RankedShape){shape, cost};
    planner->n_best = MIN(planner->n_best + 1, PLANNER_RANKS);
}

/* Tile 0 holds a place on the device until the last tile is done, and each further round of the
 * carry holds up one more tile. */
static bool can_wait(const Planner *planner, const Pass *columns)
{
    const uint32_t groups =
        planner->points / pass_length(columns) / 2 / pass_tiles_together(columns);
    return planner->limits->can_wait &&
           MIN(planner->limits->units, groups) > 2 * (pass_carry_rounds(columns) + 1);
}

static void consider_stream(Planner *planner, const Line *columns, const Line *rows, size_t size,
                            uint32_t per_unit)
{
    const GpuLimits *limits = planner->limits;
    const Choice *column = &columns->choices[size][per_unit - 1],
                 *row = &rows->choices[size][per_unit - 1];
    if (isinf(column->cost + row->cost) || !can_wait(planner, &column->pass))
        return;
    FusedShape shape = {FORM_STREAM, .columns = column->pass, .rows = row->pass};
    const uint32_t groups =
        MIN(shape_groups(&shape, PASS_COLUMNS), shape_groups(&shape, PASS_ROWS));

    /* Even if more groups fit than planned, none may start two passes ahead without waiting. */
    const uint32_t most = limits->units * groups_in_local_memory(limits, shape_local_bytes(&shape));
    shape.early_groups = MAX(limits->units * per_unit + groups, most) - groups;
    keep_if_best(planner, shape, cost_of_stream(&shape, per_unit, limits));
}

/* Tries each height and width that go with the shape's middle stages. */
static void consider_launched(Planner *planner, FusedShape shape)
{
    const GpuLimits *limits = planner->limits;
    uint32_t area = planner->points;
    double middles = 0;
    for (unsigned i = 0; i < shape.n_middles; i++) {
        if (area % shape.middles[i])
            return;
        area /= shape.middles[i];
        middles += cost_of_middle(shape.middles[i], planner->points, limits);
    }
    shape.halved = 16 * (uint64_t)planner->points > limits->buffer_bytes;
    for (uint32_t height = MAX(MIN_HEIGHT, area / MAX_LINE);
         height <= MIN(MAX_LINE, area / MIN_WIDTH); height++) {
        if (area % height || area / height > MAX_LINE)
            continue;
        const Line *column_line = find_line(planner, PASS_COLUMNS, height);
        const Line *row_line = find_line(planner, PASS_ROWS, area / height);
        const Choice columns = cheapest(column_line), rows = cheapest(row_line);
        if (isinf(columns.cost + rows.cost))
            continue;
        shape.columns = columns.pass;
        shape.rows = rows.pass;
        const bool waits = can_wait(planner, &columns.pass);
        shape.form = waits ? FORM_WAITING : FORM_SPLIT;
        keep_if_best(planner, shape, columns.cost * (waits ? 1 : 1.25) + rows.cost + middles);
        for (size_t size = 0; !shape.n_middles && !shape.halved && size < G_N_ELEMENTS(group_sizes);
             size++)
            for (uint32_t per_unit = 1; per_unit <= MAX_GROUPS_PER_UNIT; per_unit++)
                consider_stream(planner, column_line, row_line, size, per_unit);
    }
}

static void consider_resident(Planner *planner, uint32_t height, uint32_t width)
{
    const GpuLimits *limits = planner->limits;
    const uint32_t groups = MAX(width / 2, height / 2 + 1);
    const uint32_t per_unit = (groups + limits->units - 1) / limits->units;
    if (per_unit > MAX_RESIDENT_PER_UNIT)
        return;
    planner->resident_per_unit = per_unit;
    g_autofree Line *column_line = search_line(planner, PASS_COLUMNS, height);
    g_autofree Line *row_line = search_line(planner, PASS_ROWS, width);
    for (size_t size = 0; size < G_N_ELEMENTS(group_sizes); size++) {
        const Choice columns = column_line->choices[size][per_unit - 1],
                     rows = row_line->choices[size][per_unit - 1];
        if (isinf(columns.cost + rows.cost) ||
            group_sizes[size] > MIN(limits->group_size, MAX(height, width) / 2 + WARP))
            continue;
        const FusedShape shape = {FORM_RESIDENT, .columns = columns.pass, .rows = rows.pass};
        /* Each round of the carry waits one tile further back, which must not come full circle. */
        if (groups_in_local_memory(limits, shape_local_bytes(&shape)) >= per_unit &&
            pass_carry_rounds(&columns.pass) < width / 2)
            keep_if_best(planner, shape, columns.cost + rows.cost);
    }
}

unsigned planner_rank(uint32_t length, const GpuLimits *limits, RankedShape best[PLANNER_RANKS])
{
    g_autofree Planner *planner = g_new0(Planner, 1);
    planner->limits = limits;
    planner->points = length / 2;
    planner->best = best;

    consider_launched(planner, (FusedShape){0});
    for (uint8_t radix = 2; radix <= MAX_RADIX; radix++)
        consider_launched(planner, (FusedShape){.n_middles = 1, .middles = {radix}});
    for (uint8_t first = 2; first <= MAX_RADIX; first++)
        for (uint8_t second = 2; second <= first; second++)
            consider_launched(planner, (FusedShape){.n_middles = 2, .middles = {first, second}});

    const uint32_t longest = MIN(2 * MAX_RESIDENT_PER_UNIT * limits->units, MAX_LINE);
    for (uint32_t height = MIN_HEIGHT; limits->can_wait && height <= longest; height++) {
        const uint32_t width = planner->points / height;
        if (planner->points % height == 0 && width >= MIN_WIDTH && width <= longest)
            consider_resident(planner, height, width);
    }
    for (size_t i = 0; i <= MAX_LINE; i++) {
        g_free(planner->lines[PASS_COLUMNS][i]);
        g_free(planner->lines[PASS_ROWS][i]);
    }
    return planner->n_best;
}
