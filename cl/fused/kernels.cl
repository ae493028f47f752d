/* The fused engine's entry points. Each program holds one, with VARIANT as its route, product or
 * direction, so that it gets its own group size and register cap. */

#define LOCAL_POINTS(pass) (2 * OF(pass, PLANE))

#ifdef KERNEL_columns
KERNEL void columns(global Point *low, global Point *high, global const Point *restrict roots,
                    global const Weight *restrict weights, global int4 *digits, global int *carries,
                    const Steps steps, const Addend addend, global Status *status)
{
    local Point points[LOCAL_POINTS(COLUMNS)], twiddles[COLUMNS_TWIDDLES];
    Monitor monitor = monitor_start(status);
    column_pass((Tile){points, twiddles, roots, 0}, (Matrix){low, high}, get_group_id(0), VARIANT,
                (Words){weights, digits, carries}, &steps, addend, &monitor);
    monitor_finish(&monitor);
}
#endif

#ifdef KERNEL_rows
/* Groups alternate between the two buffers of the kept spectrum. */
KERNEL void rows(global Point *low, global Point *high, global const Point *restrict roots,
                 global const Point *restrict factors, global const uint2 *restrict starts,
                 global Point *kept_even, global Point *kept_odd, global Status *status)
{
    local Point points[LOCAL_POINTS(ROWS)], twiddles[ROWS_TWIDDLES];
    const uint group = get_group_id(0);
    Monitor monitor = monitor_start(status);
    row_pass(row_tile(points, twiddles, roots, factors, group),
             row_window((Matrix){low, high}, starts[group]), VARIANT,
             (group % 2 ? kept_odd : kept_even) + group / 2 * (2 * LENGTH(ROWS)), &monitor);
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
    const uint pair = job / (2 * BLOCK_ROWS), place = pair % (span / 2) * 2 + job % 2;
    const uint block = pair / (span / 2) % MIDDLE_BLOCKS;
    const uint row = pair / (span / 2 * MIDDLE_BLOCKS) * BLOCK_ROWS + job / 2 % BLOCK_ROWS;
    const uint index = matrix_index(row, block * width + place);

    Monitor monitor = monitor_start(status);
    Point u[MAX_RADIX], w[MAX_RADIX];
    fetch_points(u, MIDDLE_RADIX, (Matrix){low, high}, index, matrix_index(0, span), ROWS,
                 &monitor);
    monitor.ledger -= first_row_checksum(u, MIDDLE_RADIX, index);
    UNROLLED (i, MIDDLE_RADIX, MIDDLE_RADIX)
        w[i] = roots[(row * MIDDLE_BLOCKS + block) * MIDDLE_RADIX + i];
    butterfly(u, w, MIDDLE_RADIX, VARIANT);
    put_points(u, MIDDLE_RADIX, (Matrix){low, high}, index, matrix_index(0, span), ROWS);
    monitor.ledger += first_row_checksum(u, MIDDLE_RADIX, index);
    monitor_finish(&monitor);
}
#endif

#if RESIDENT
/* Columns then rows, `count` times in one launch. All groups must be on the device at once. */
KERNEL void resident(global Point *data, global const Point *restrict column_roots,
                     global const Point *restrict row_roots, global const Point *restrict factors,
                     global const uint2 *restrict starts, global const Weight *restrict weights,
                     global int *mailbox, const Steps steps, const Addend first_addend, uint count,
                     global Status *status)
{
    local Point points[LOCAL_POINTS(COLUMNS_PLANE > ROWS_PLANE ? COLUMNS : ROWS)];
    local Point column_twiddles[COLUMNS_TWIDDLES], row_twiddles[ROWS_TWIDDLES];
    const uint group = get_group_id(0), last_row_group = HEIGHT / 2;
    const uint row_group = min(group, last_row_group);
    const Matrix matrix = {data, data};
    const Window rows = row_window(matrix, starts[row_group]);
    const Tile column = {points, column_twiddles, column_roots, 0};
    const Tile row = row_tile(points, row_twiddles, row_roots, factors, row_group);
    Monitor monitor = monitor_start(status);
    Addend addend = first_addend;

    cache_twiddles(column, COLUMNS);
    cache_twiddles(row, ROWS);
    for (uint i = 0; i < count; i++) {
        /* Orders the two readers of a row that is its own partner after its one writer. */
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (group < TILES)
            column_pass(column, matrix, group, THROUGH, (Words){weights, 0, mailbox}, &steps,
                        addend, &monitor);
        if (group <= last_row_group)
            row_pass(row, rows, SQUARE, 0, &monitor);
        addend = next_addend(addend, steps.exponent);
    }
    monitor_finish(&monitor);
}
#endif
