/* Tries every way to split the points between the passes. The best pass for a line is independent
 * of the rest of the shape, so each is searched for once. */
#include "engine/fused_planner.h"

#include "engine/fused_cost.h"
#include "engine/fused_cost_primes.h"
#include "engine/fused_count.h"
#include "engine/fused_line.h"

#include <math.h>

/* Damage to one point must reach enough words to show as round-off in one of them. */
#define MIN_HEIGHT 64
#define MIN_WIDTH 8
#define MAX_LINE 7168

/* Beyond this many groups on a unit, their polling slows the resident kernel more than launches. */
#define MAX_RESIDENT_PER_UNIT(numbers) ((numbers).primes ? 4U : 3U)

typedef struct {
    const GpuLimits *limits;
    NumberType numbers;
    uint32_t points;
    Ranking ranking;
    Line *lines[2][MAX_LINE + 1]; /* By kind and length; NULL is yet to be searched. */
    GArray *best;
} Planner;

static const Line *find_line(Planner *planner, PassKind kind, uint32_t length)
{
    Line **line = &planner->lines[kind][length];
    if (!*line)
        *line = line_search(
            &(LineSearch){planner->limits, planner->numbers, planner->points, 0, planner->ranking},
            kind, length);
    return *line;
}

static bool are_alike(const FusedShape *a, const FusedShape *b)
{
    return a->form == b->form && a->n_middles == b->n_middles &&
           a->columns.threads == b->columns.threads && a->rows.threads == b->rows.threads &&
           (a->n_middles || pass_length(&a->columns) == pass_length(&b->columns));
}

static void keep_if_best(Planner *planner, FusedShape shape, double cost)
{
    if (isinf(cost))
        return;
    if (planner->ranking == BY_COUNT)
        cost = count_shape(&shape);
    else if (planner->numbers.primes)
        cost *= primes_length_penalty(planner->points, planner->limits);
    const RankedShape ranked = {shape, cost};
    for (unsigned i = 0; i < planner->best->len; i++) {
        RankedShape *kept = &g_array_index(planner->best, RankedShape, i);
        if (are_alike(&kept->shape, &shape)) {
            *kept = cost < kept->cost ? ranked : *kept;
            return;
        }
    }
    g_array_append_val(planner->best, ranked);
}

/* Tile 0 holds a place on the device until the last tile is done, and each further round of the
 * carry holds up one more tile. */
static bool can_wait(const Planner *planner, const Pass *columns)
{
    const uint32_t groups = pass_groups(columns, planner->points);
    return !planner->limits->is_cpu &&
           MIN(planner->limits->units, groups) > 2 * (pass_carry_rounds(columns) + 1);
}

static void consider_stream(Planner *planner, const Choice *column, const Choice *row,
                            uint32_t per_unit)
{
    const GpuLimits *limits = planner->limits;
    if (isinf(column->cost + row->cost) || !can_wait(planner, &column->pass))
        return;
    FusedShape shape = {FORM_STREAM, .columns = column->pass, .rows = row->pass};
    const uint32_t groups =
        MIN(shape_groups(&shape, PASS_COLUMNS), shape_groups(&shape, PASS_ROWS));
    /* Even if more groups fit than planned, none may start two passes ahead without waiting. */
    const uint32_t most = limits->units * fit_groups_at_most(shape_local_bytes(&shape));
    shape.early_groups = MAX(limits->units * per_unit + groups, most) - groups;
    keep_if_best(planner, shape, cost_of_stream(&shape, per_unit, limits));
}

/* One kernel runs both passes, so they must agree in group size and in groups on a unit. */
static void consider_streams(Planner *planner, const Line *columns, const Line *rows)
{
    for (size_t size = 0; size < N_GROUP_SIZES; size++)
        for (uint32_t i = 0; i < MAX_GROUPS_PER_UNIT; i++)
            consider_stream(planner, &columns->choices[size][i], &rows->choices[size][i], i + 1);
}

/* `shape` has its middle stages, which cost `middles`. */
static void consider_passes(Planner *planner, FusedShape shape, double middles, Choice columns,
                            Choice rows)
{
    if (isinf(columns.cost + rows.cost))
        return;
    shape.columns = columns.pass;
    shape.rows = rows.pass;
    keep_if_best(planner, shape, 1.25 * columns.cost + rows.cost + middles);
    shape.form = FORM_WAITING;
    if (can_wait(planner, &columns.pass))
        keep_if_best(planner, shape, columns.cost + rows.cost + middles);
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
        middles += cost_of_middle(planner->numbers, shape.middles[i], planner->points, limits);
    }
    shape.halved =
        2ULL * numbers_word_bytes(planner->numbers) * planner->points > limits->buffer_bytes;
    for (uint32_t height = MAX(MIN_HEIGHT, area / MAX_LINE);
         height <= MIN(MAX_LINE, area / MIN_WIDTH); height++) {
        if (area % height || area / height > MAX_LINE)
            continue;
        const Line *column_line = find_line(planner, PASS_COLUMNS, height);
        const Line *row_line = find_line(planner, PASS_ROWS, area / height);
        const Choice columns = line_cheapest(column_line), rows = line_cheapest(row_line);
        for (size_t size = 0; size < N_GROUP_SIZES; size++) {
            consider_passes(planner, shape, middles, line_cheapest_of_size(column_line, size),
                            rows);
            consider_passes(planner, shape, middles, columns,
                            line_cheapest_of_size(row_line, size));
        }
        /* With primes, the code of both passes together outgrows the instruction cache. */
        if (limits->can_wait && !shape.n_middles && !shape.halved && !planner->numbers.primes)
            consider_streams(planner, column_line, row_line);
    }
}

static void consider_resident(Planner *planner, uint32_t height, uint32_t width)
{
    const GpuLimits *limits = planner->limits;
    const uint32_t groups = MAX(width / 2, (height / 2 + 1) * numbers_lanes(planner->numbers));
    const uint32_t per_unit = (groups + limits->units - 1) / limits->units;
    if (per_unit > MAX_RESIDENT_PER_UNIT(planner->numbers))
        return;
    const LineSearch search = {limits, planner->numbers, planner->points, per_unit, BY_MODEL};
    g_autofree Line *column_line = line_search(&search, PASS_COLUMNS, height);
    g_autofree Line *row_line = line_search(&search, PASS_ROWS, width);
    for (size_t size = 0; size < N_GROUP_SIZES; size++) {
        const Choice columns = column_line->choices[size][per_unit - 1],
                     rows = row_line->choices[size][per_unit - 1];
        if (isinf(columns.cost + rows.cost) ||
            columns.pass.threads > MIN(limits->group_size, MAX(height, width) / 2 + WARP))
            continue;
        const FusedShape shape = {FORM_RESIDENT, .columns = columns.pass, .rows = rows.pass};
        /* Each round of the carry waits one tile further back, which must not come full circle. */
        if (fit_groups(limits, shape_local_bytes(&shape)) >= per_unit &&
            pass_carry_rounds(&columns.pass) < width / 2)
            keep_if_best(planner, shape, columns.cost + rows.cost);
    }
}

GArray *planner_shapes(NumberType numbers, uint32_t length, const GpuLimits *limits,
                       Ranking ranking)
{
    g_autofree Planner *planner = g_new0(Planner, 1);
    planner->limits = limits;
    planner->numbers = numbers;
    planner->points = length / 2;
    planner->ranking = ranking;
    planner->best = g_array_new(false, false, sizeof(RankedShape));

    consider_launched(planner, (FusedShape){0});
    for (uint8_t radix = 2; radix <= MAX_RADIX; radix++)
        consider_launched(planner, (FusedShape){.n_middles = 1, .middles = {radix}});
    for (uint8_t first = 2; first <= MAX_RADIX; first++)
        for (uint8_t second = 2; second <= first; second++)
            consider_launched(planner, (FusedShape){.n_middles = 2, .middles = {first, second}});

    const uint32_t longest = MIN(2 * MAX_RESIDENT_PER_UNIT(numbers) * limits->units, MAX_LINE);
    for (uint32_t height = MIN_HEIGHT; limits->can_wait && height <= longest; height++) {
        const uint32_t width = planner->points / height;
        if (planner->points % height == 0 && width >= MIN_WIDTH && width <= longest)
            consider_resident(planner, height, width);
    }
    for (size_t i = 0; i <= MAX_LINE; i++) {
        g_free(planner->lines[PASS_COLUMNS][i]);
        g_free(planner->lines[PASS_ROWS][i]);
    }
    return planner->best;
}
