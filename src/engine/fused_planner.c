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
#define MAX_GROUPS_PER_UNIT 16
#define RESERVED_LOCAL_BYTES 1024

/* Beyond this many groups on a unit, their polling slows the resident kernel more than launches. */
#define MAX_RESIDENT_PER_UNIT 3

static const uint32_t group_sizes[] = {1, 32, 64, 96, 128, 160, 192, 256, 320, 384, 512};

typedef struct {
    Pass pass;
    double cost; /* Infinite while there is no pass. */
} Choice;

typedef struct {
    const GpuLimits *limits;
    uint32_t points;
    uint32_t resident_threads, resident_per_unit; /* Set only when planning the resident form. */
    Choice choices[2][MAX_LINE + 1];              /* By kind and length; 0 is yet to be found. */
    RankedShape *best;
    unsigned n_best;
} Planner;

static uint32_t registers_needed(const Pass *pass)
{
    uint32_t points = 0;
    for (unsigned s = 0; s < pass->stages; s++)
        points = MAX(points, pass->radices[s] * (s == pass_core(pass) ? 2U : 1U));
    return 64 + 4 * points;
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

/* Sets the register cap and returns the cost, which is infinite if the pass does not fit. */
static double evaluate(const Planner *planner, Pass *pass)
{
    const GpuLimits *limits = planner->limits;
    if (planner->resident_threads) {
        /* Addresses stay in registers from one squaring to the next. */
        pass->registers = registers_offered(pass->threads, planner->resident_per_unit);
        return pass->registers < registers_needed(pass) + 24
                   ? INFINITY
                   : cost_of_resident_pass(pass, planner->points, limits);
    }
    uint32_t groups =
        groups_in_local_memory(limits, pass_point_bytes(pass) + pass_twiddle_bytes(pass));
    while (!limits->is_cpu && groups &&
           registers_offered(pass->threads, groups) < registers_needed(pass))
        groups--;
    if (!groups)
        return INFINITY;
    pass->registers = limits->ptx ? registers_offered(pass->threads, groups) : 0;
    return cost_of_pass(pass, planner->points, groups, limits);
}

static void consider(const Planner *planner, Pass pass, Choice *choice)
{
    const double cost = evaluate(planner, &pass);
    if (cost < choice->cost)
        *choice = (Choice){pass, cost};
}

static bool suits_group_size(const Planner *planner, const Pass *pass)
{
    const uint32_t tile = 2 * pass_length(pass);
    if (planner->limits->is_cpu)
        return pass->threads == 1;
    return pass->threads >= WARP && pass->threads <= planner->limits->group_size &&
           (pass->threads == WARP || pass->threads <= tile / 6) &&
           (pass->threads >= tile / 48 || 2 * pass->threads > planner->limits->group_size);
}

/* Tries the ways to run a pass whose radices are set. */
static void consider_settings(const Planner *planner, Pass pass, Choice *choice)
{
    pass.teams = 1;
    pass.padded = !planner->limits->is_cpu;
    if (planner->resident_threads) {
        pass.threads = planner->resident_threads;
        pass.cached = pass.stages;
        pass.sparse = planner->resident_per_unit > 2;
        consider(planner, pass, choice);
        return;
    }
    pass.sparse = !planner->limits->is_cpu;
    for (size_t i = 0; i < G_N_ELEMENTS(group_sizes); i++) {
        pass.threads = group_sizes[i];
        if (!suits_group_size(planner, &pass))
            continue;
        const uint32_t warps = MAX(pass.threads / WARP, 1);
        const bool has_teams = planner->limits->ptx && pass.radices[0] % warps == 0;
        /* Rows use the twiddles of their last stage once; those of the others, if not cached,
         * would be held in registers for the way back. */
        for (pass.cached = pass.stages - 1; pass.cached <= pass.stages - (pass.kind == PASS_ROWS);
             pass.cached++) {
            pass.teams = has_teams ? warps : 1;
            consider(planner, pass, choice);
            pass.teams = 1;
            consider(planner, pass, choice);
        }
    }
}

static bool has_valid_core(const Pass *pass)
{
    const unsigned radix = pass->radices[pass_core(pass)];
    return pass->kind == PASS_COLUMNS ? radix <= 8 : 8 % radix == 0;
}

/* Tries every list of `stages` radices whose product is `length`, counting like an odometer. */
static void consider_radices(const Planner *planner, Pass pass, uint32_t length, Choice *choice)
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
            if (has_valid_core(&pass))
                consider_settings(planner, pass, choice);
        }
    }
}

static Choice choose_pass(Planner *planner, PassKind kind, uint32_t length)
{
    Choice *choice = &planner->choices[kind][length];
    if (choice->cost == 0) {
        choice->cost = INFINITY;
        /* Only the resident form can gain from more than one spare stage. */
        for (unsigned stages = 2, most = MAX_STAGES; stages <= most; stages++) {
            consider_radices(planner, (Pass){.kind = kind, .stages = stages}, length, choice);
            if (!isinf(choice->cost) && !planner->resident_threads)
                most = MIN(most, stages + 1);
        }
    }
    return *choice;
}

static void keep_if_best(Planner *planner, FusedShape shape, double cost)
{
    if (isinf(cost))
        return;
    const Pass *columns = &shape.columns;
    shape.block_rows = pass_blocks(columns, columns->stages - 1) % 2 ? 1 : 2;
    unsigned rank = planner->n_best;
    for (; rank > 0 && cost < planner->best[rank - 1].cycles; rank--)
        if (rank < PLANNER_RANKS)
            planner->best[rank] = planner->best[rank - 1];
    if (rank < PLANNER_RANKS)
        planner->best[rank] = (RankedShape){shape, cost};
    planner->n_best = MIN(planner->n_best + 1, PLANNER_RANKS);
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
        const Choice columns = choose_pass(planner, PASS_COLUMNS, height);
        const Choice rows = choose_pass(planner, PASS_ROWS, area / height);
        shape.columns = columns.pass;
        shape.rows = rows.pass;
        /* Tile 0 holds a place on the device until the last tile is done, and each further round of
         * the carry holds up one more tile. */
        const uint32_t held = height / MAX(columns.pass.radices[0] * columns.pass.threads, 1U) + 1;
        const bool waits = limits->can_wait && MIN(limits->units, area / height / 2) > 2 * held;
        shape.form = waits ? FORM_WAITING : FORM_SPLIT;
        keep_if_best(planner, shape, columns.cost * (waits ? 1 : 1.25) + rows.cost + middles);
    }
}

static void consider_resident(Planner *planner, uint32_t height, uint32_t width)
{
    const GpuLimits *limits = planner->limits;
    const uint32_t groups = MAX(width / 2, height / 2 + 1);
    planner->resident_per_unit = (groups + limits->units - 1) / limits->units;
    for (size_t i = 1; i < G_N_ELEMENTS(group_sizes); i++) {
        planner->resident_threads = group_sizes[i];
        if (planner->resident_per_unit > MAX_RESIDENT_PER_UNIT ||
            planner->resident_threads > MIN(limits->group_size, MAX(height, width) / 2 + WARP))
            return;
        planner->choices[PASS_COLUMNS][height].cost = planner->choices[PASS_ROWS][width].cost = 0;
        const Choice columns = choose_pass(planner, PASS_COLUMNS, height);
        const Choice rows = choose_pass(planner, PASS_ROWS, width);
        if (isinf(columns.cost + rows.cost))
            continue;
        const uint32_t bytes = MAX(pass_point_bytes(&columns.pass), pass_point_bytes(&rows.pass)) +
                               pass_twiddle_bytes(&columns.pass) + pass_twiddle_bytes(&rows.pass);
        /* Each round of the carry waits one tile further back, which must not come full circle. */
        const uint32_t rounds = (height / columns.pass.radices[0] - 1) / columns.pass.threads + 1;
        if (groups_in_local_memory(limits, bytes) >= planner->resident_per_unit &&
            rounds < width / 2)
            keep_if_best(planner,
                         (FusedShape){FORM_RESIDENT, .columns = columns.pass, .rows = rows.pass},
                         columns.cost + rows.cost);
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
    return planner->n_best;
}
