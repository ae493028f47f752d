/* The fused engine's entry points. Each program holds one, with VARIANT as its route, product or
 * direction, so that it gets its own group size and register cap. */

#define LOCAL_POINTS(pass) (2 * OF(pass, PLANE) * OF(pass, TOGETHER))
#define LOCAL_SPACE(pass) (LOCAL_POINTS(pass) + OF(pass, TWIDDLES))

#ifdef KERNEL_columns
KERNEL void columns(global Point *low, global Point *high, global const Point *restrict roots,
                    global const Weight *restrict weights, global int4 *digits, global int *carries,
                    const Steps steps, const Addend addend, global Status *status)
{
    local Point points[LOCAL_POINTS(COLUMNS)], twiddles[COLUMNS_TWIDDLES];
    Monitor monitor = monitor_start(status);
    column_pass((Tile){points, twiddles, roots, 0}, (Matrix){low, high}, get_group_id(0),
                (Carrying){VARIANT, weights, digits, carries, &steps, addend}, &monitor);
    monitor_finish(&monitor);
}
#endif

#ifdef KERNEL_rows
KERNEL void rows(global Point *low, global Point *high, global const Point *restrict roots,
                 global const Point *restrict factors, global const uint2 *restrict starts,
                 global Point *kept_even, global Point *kept_odd, global Status *status)
{
    local Point points[LOCAL_POINTS(ROWS)], twiddles[ROWS_TWIDDLES];
    const uint group = get_group_id(0);
    Monitor monitor = monitor_start(status);
    row_pass(row_tile(points, twiddles, roots, factors, group),
             row_window((Matrix){low, high}, starts, group), VARIANT,
             kept_share(kept_even, kept_odd, group), &monitor);
    monitor_finish(&monitor);
}
#endif

#ifdef KERNEL_middle
/* Where two tiles cannot span the transform, this stage in registers splits each of the
 * MIDDLE_BLOCKS blocks of every row MIDDLE_RADIX ways; VARIANT undoes that. */
KERNEL void middle(global Point *low, global Point *high, global const Point *restrict roots,
                   global Status *status)
{
    const uint width = 2 * TILES / MIDDLE_BLOCKS, span = width / MIDDLE_RADIX;
    const uint job = get_global_id(0);
    if (job >= POINTS / MIDDLE_RADIX)
        return;
    /* Jobs follow the order of memory. */
    const uint pair = job / 4, place = pair % (span / 2) * 2 + job % 2;
    const uint block = pair / (span / 2) % MIDDLE_BLOCKS;
    const uint row = pair / (span / 2 * MIDDLE_BLOCKS) * 2 + job / 2 % 2;
    const uint index = matrix_index(row, block * width + place);

    Monitor monitor = monitor_start(status);
    Point u[MAX_RADIX], w[MAX_RADIX];
    request_points(u, MIDDLE_RADIX, (Matrix){low, high}, index, matrix_index(0, span));
    monitor.ledger -= first_row_checksum(u, MIDDLE_RADIX, index);
    UNROLLED (i, MIDDLE_RADIX, MIDDLE_RADIX)
        w[i] = roots[(row * MIDDLE_BLOCKS + block) * MIDDLE_RADIX + i];
    butterfly(u, w, MIDDLE_RADIX, VARIANT);
    put_points(u, MIDDLE_RADIX, (Matrix){low, high}, index, matrix_index(0, span), ROWS);
    monitor.ledger += first_row_checksum(u, MIDDLE_RADIX, index);
    monitor_finish(&monitor);
}
#endif

/* The next two kernels only square, unless VARIANT is MULTIPLY. Then `multiplies` has a bit for
 * each step. */
#define PRODUCT(step) (VARIANT == MULTIPLY && multiplies >> (step)&1 ? MULTIPLY : SQUARE)

#if RESIDENT
/* Columns then rows, `count` times in one launch. All groups must be on the device at once. */
KERNEL void resident(global Point *data, global const Point *restrict column_roots,
                     global const Point *restrict row_roots, global const Point *restrict factors,
                     global const uint2 *restrict starts, global const Weight *restrict weights,
                     global int *mailbox, const Steps steps, const Addend first_addend, uint count,
                     uint multiplies, global Point *kept_even, global Point *kept_odd,
                     global Status *status)
{
    local Point points[LOCAL_POINTS(COLUMNS_PLANE > ROWS_PLANE ? COLUMNS : ROWS)];
    local Point column_twiddles[COLUMNS_TWIDDLES], row_twiddles[ROWS_TWIDDLES];
    const uint group = get_group_id(0), last_row_group = HEIGHT / 2;
    const uint row_group = min(group, last_row_group);
    const Matrix matrix = {data, data};
    const Window rows = row_window(matrix, starts, row_group);
    const Tile column = {points, column_twiddles, column_roots, 0};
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
            row_pass(row, rows, PRODUCT(i), kept_share(kept_even, kept_odd, group), &monitor);
        addend = next_addend(addend, steps.exponent);
    }
    monitor_finish(&monitor);
}
#endif

#ifdef KERNEL_stream
#define STRAGGLERS min(min(COLUMN_GROUPS, ROW_TILES) / 8, 60u)

/* Mirrors PACE in src/engine/fused.c. */
typedef struct {
    Addend of[32];
} Addends;

/* The groups of several column and row passes, in turn, in one launch. `before` is how many groups
 * earlier launches have added to status->finished. */
KERNEL void stream(global Point *data, global const Point *restrict column_roots,
                   global const Point *restrict row_roots, global const Point *restrict factors,
                   global const uint2 *restrict starts, global const Weight *restrict weights,
                   global int *mailbox, const Steps steps, const Addends addends, uint before,
                   uint multiplies, global Point *kept_even, global Point *kept_odd,
                   global Status *status)
{
    /* Points, then twiddles. What is not local memory serves the unit as cache. */
    local Point space[LOCAL_SPACE(LOCAL_SPACE(COLUMNS) > LOCAL_SPACE(ROWS) ? COLUMNS : ROWS)];
    const uint group = get_group_id(0), step = group / (COLUMN_GROUPS + ROW_TILES);
    const uint place = group % (COLUMN_GROUPS + ROW_TILES);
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
        column_pass((Tile){space, space + LOCAL_POINTS(COLUMNS), column_roots, 0}, matrix, number,
                    (Carrying){THROUGH, weights, 0, mailbox, &steps, addends.of[step]}, &monitor);
    else
        row_pass(row_tile(space, space + LOCAL_POINTS(ROWS), row_roots, factors, number),
                 row_window(matrix, starts, number), PRODUCT(step),
                 kept_share(kept_even, kept_odd, number), &monitor);
    monitor_finish(&monitor);
    if (item_id() == 0)
        atomic_inc(&status->finished);
}
#endif
