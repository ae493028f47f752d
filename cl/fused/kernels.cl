/* The fused engine's entry points. Each program holds one, with VARIANT as its route, product or
 * direction, so that it gets its own group size and register cap. */

/* In cells. */
#define LOCAL_POINTS(pass) (TILE_CELLS(pass) * OF(pass, TOGETHER))
#define LOCAL_SPACE(pass) (LOCAL_POINTS(pass) + OF(pass, TWIDDLES) * (REAL_BITS / 32))

#define ALIGNED __attribute__((aligned(16)))

#ifdef KERNEL_columns
KERNEL void columns(global Cell *low, global Cell *high, global const Point *restrict roots,
                    global const Weight *restrict weights, global int4 *digits,
                    global Carry *carries, const Steps steps, const Addend addend,
                    global Status *status)
{
    local Cell points[LOCAL_POINTS(COLUMNS)] ALIGNED;
    local Point twiddles[COLUMNS_TWIDDLES] ALIGNED;
    Monitor monitor = monitor_start(status);
    /* Points are first written after the barrier that follows the twiddles. */
    const uint group = VARIANT == THROUGH ? take_turn((local uint *)points, COLUMN_GROUPS, status)
                                          : get_group_id(0);
    column_pass((Tile){REAL_LANE, points, twiddles, roots, 0}, (Matrix){low, high}, group,
                (Carrying){VARIANT, weights, digits, carries, &steps, addend}, &monitor);
    monitor_finish(&monitor);
}
#endif

#ifdef KERNEL_rows
KERNEL void rows(global Cell *low, global Cell *high, global const Point *restrict roots,
                 global const Point *restrict factors, global const uint2 *restrict starts,
                 global Cell *kept_even, global Cell *kept_odd, global Status *status)
{
    local Cell points[LOCAL_POINTS(ROWS)] ALIGNED;
    local Point twiddles[ROWS_TWIDDLES];
    const uint group = get_group_id(0);
    Monitor monitor = monitor_start(status);
    row_pass(row_tile(points, twiddles, roots, factors, group),
             row_window((Matrix){low, high}, starts, group),
             (Multiplying){VARIANT, {kept_even, kept_odd}}, &monitor);
    monitor_finish(&monitor);
}
#endif

#ifdef KERNEL_middle
/* Where two tiles cannot span the transform, this stage in registers splits each of the
 * MIDDLE_BLOCKS blocks of every row MIDDLE_RADIX ways; VARIANT undoes that. */
#define MIDDLE_JOBS (POINTS / MIDDLE_RADIX)

INLINE void middle_job(Matrix matrix, Lane lane, global const Point *roots, uint job,
                       Monitor *monitor)
{
    const uint width = 2 * TILES / MIDDLE_BLOCKS, span = width / MIDDLE_RADIX;
    /* Jobs follow the order of memory. */
    const uint pair = job / (2 * BLOCK_ROWS), place = pair % (span / 2) * 2 + job % 2;
    const uint block = pair / (span / 2) % MIDDLE_BLOCKS;
    const uint row = pair / (span / 2 * MIDDLE_BLOCKS) * BLOCK_ROWS + job / 2 % BLOCK_ROWS;
    const uint index = matrix_index(row, block * width + place);
    const Access access = {matrix, lane, index, matrix_index(0, span), MIDDLE_RADIX, 1};

    Butterflies points;
    Point w[MAX_RADIX];
    request_points(&points, access);
    ledger_take(monitor, first_row_checksum(lane, points.u[0], MIDDLE_RADIX, index));
    if (VARIANT)
        inverse_dft(lane, points.u[0], MIDDLE_RADIX);
    UNROLLED (i, MIDDLE_RADIX, MIDDLE_RADIX) {
        if (i % 4 == 0)
            keep_order();
        w[i] = roots[((lane.index * HEIGHT + row) * MIDDLE_BLOCKS + block) * MIDDLE_RADIX + i];
        twiddle(lane, points.u[0], w, i, VARIANT, true);
    }
    if (!VARIANT)
        dft(lane, points.u[0], MIDDLE_RADIX);
    put_points(&points, access, ROWS);
    ledger_add(monitor, first_row_checksum(lane, points.u[0], MIDDLE_RADIX, index));
}

KERNEL void middle(global Cell *low, global Cell *high, global const Point *restrict roots,
                   global Status *status)
{
    const uint lane = (uint)get_global_id(0) / MIDDLE_JOBS,
               job = (uint)get_global_id(0) % MIDDLE_JOBS;
    if (lane >= LANES)
        return;
    Monitor monitor = monitor_start(status);
    if (PRIMES && lane < PRIMES)
        middle_job((Matrix){low, high}, PRIME_LANE(lane), roots, job, &monitor);
    else
        middle_job((Matrix){low, high}, REAL_LANE, roots, job, &monitor);
    monitor_finish(&monitor);
}
#endif

/* The next two kernels only square, unless VARIANT is MULTIPLY. Then `multiplies` has a bit for
 * each step. */
#define MULTIPLYING(step)                                                                          \
    ((Multiplying){VARIANT == MULTIPLY && multiplies >> (step)&1 ? MULTIPLY : SQUARE,              \
                   {kept_even, kept_odd}})

#if RESIDENT
/* Columns then rows, `count` times in one launch. All groups must be on the device at once. */
KERNEL void resident(global Cell *data, global const Point *restrict column_roots,
                     global const Point *restrict row_roots, global const Point *restrict factors,
                     global const uint2 *restrict starts, global const Weight *restrict weights,
                     global Carry *mailbox, const Steps steps, const Addend first_addend,
                     uint count, uint multiplies, global Cell *kept_even, global Cell *kept_odd,
                     global Status *status)
{
    local Cell points[LOCAL_POINTS(COLUMNS_PLANE > ROWS_PLANE ? COLUMNS : ROWS)] ALIGNED;
    local Point column_twiddles[COLUMNS_TWIDDLES] ALIGNED, row_twiddles[ROWS_TWIDDLES];
    const uint group = get_group_id(0), last_row_group = ROW_GROUPS - 1;
    const uint row_group = min(group, last_row_group);
    const Matrix matrix = {data, data};
    const Window rows = row_window(matrix, starts, row_group);
    const Tile column = {REAL_LANE, points, column_twiddles, column_roots, 0};
    const Tile row = row_tile(points, row_twiddles, row_roots, factors, row_group);
    Monitor monitor = monitor_start(status);
    Addend addend = first_addend;

    copy_twiddles(column, COLUMNS);
    copy_twiddles(row, ROWS);
    share_twiddles(column, COLUMNS);
    share_twiddles(row, ROWS);
    for (uint i = 0; i < count; i++) {
        /* Orders the two readers of a row that is its own partner after its one writer. */
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (group < TILES)
            column_pass(column, matrix, group,
                        (Carrying){THROUGH, weights, 0, mailbox, &steps, addend}, &monitor);
        if (group <= last_row_group)
            row_pass(row, rows, MULTIPLYING(i), &monitor);
        addend = next_addend(addend, steps.exponent);
    }
    monitor_finish(&monitor);
}
#endif

#ifdef KERNEL_stream
#define STRAGGLERS min(min(COLUMN_GROUPS, ROW_GROUPS) / 8, 60u)

/* Mirrors PACE in src/engine/fused.c. */
typedef struct {
    Addend of[32];
} Addends;

/* The groups of several column and row passes, in turn, in one launch. `before` is how many groups
 * earlier launches have added to status->finished. */
KERNEL void stream(global Cell *data, global const Point *restrict column_roots,
                   global const Point *restrict row_roots, global const Point *restrict factors,
                   global const uint2 *restrict starts, global const Weight *restrict weights,
                   global Carry *mailbox, const Steps steps, const Addends addends, uint before,
                   uint multiplies, global Cell *kept_even, global Cell *kept_odd,
                   global Status *status)
{
    /* Points, then twiddles. What is not local memory serves the unit as cache. */
    local Cell
        space[LOCAL_SPACE(LOCAL_SPACE(COLUMNS) > LOCAL_SPACE(ROWS) ? COLUMNS : ROWS)] ALIGNED;
    const uint group = get_group_id(0), step = group / (COLUMN_GROUPS + ROW_GROUPS);
    const uint place = group % (COLUMN_GROUPS + ROW_GROUPS);
    const uint number = place < COLUMN_GROUPS ? place : place - COLUMN_GROUPS;
    const Matrix matrix = {data, data};
    Monitor monitor = monitor_start(status);

    /* The first groups of a pass start before the last one is over. Tags alone would hold them
     * back, but polling whole tiles slows the groups that they wait for, so they first wait for all
     * but a few. That also keeps a group from taking the tags of two passes ago for new ones. */
    if (number < EARLY_GROUPS) {
        if (item_id() == 0)
            await_groups(before + group - number - STRAGGLERS, &monitor);
        group_sync();
    }
    if (place < COLUMN_GROUPS)
        column_pass((Tile){REAL_LANE, space, (local Point *)(space + LOCAL_POINTS(COLUMNS)),
                           column_roots, 0},
                    matrix, number,
                    (Carrying){THROUGH, weights, 0, mailbox, &steps, addends.of[step]}, &monitor);
    else
        row_pass(row_tile(space, (local Point *)(space + LOCAL_POINTS(ROWS)), row_roots, factors,
                          number),
                 row_window(matrix, starts, number), MULTIPLYING(step), &monitor);
    monitor_finish(&monitor);
    if (item_id() == 0)
        atomic_inc(&status->finished);
}
#endif
