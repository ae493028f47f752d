/* The row pass: finishes the forward transform, multiplies, and starts the inverse.
 *
 * A tile is the rows of frequencies k and -k. With the second conjugated, both have the same
 * twiddles, and one work-item ends up with Z[f] and conj(Z[-f]), as the product needs. */

/* A multiplication keeps one factor's spectrum, then multiplies the other's by it. */
enum { SQUARE, KEEP, MULTIPLY };

#define ROW_CORE_RADIX RADIX(ROWS, LAST(ROWS))

INLINE Tile row_tile(local Point *points, local Point *twiddles, global const Point *roots,
                     global const Point *factors, uint group)
{
    return (Tile){points, twiddles, roots, factors + group * factor_count(ROWS)};
}

/* Middle stages cut each stored row into so many. The last tile is there because two rows are their
 * own partners. */
#define PIECES (2 * TILES / LENGTH(ROWS))
#define ROW_TILES (HEIGHT * PIECES / 2 + 1)

/* A tile is contiguous, unless its rows come from the first two slots and need the table. Even if
 * that is damaged, it must not send a group outside the matrix. */
INLINE Window row_window(Matrix matrix, global const uint2 *starts, uint number)
{
    const uint start = number * (2 * LENGTH(ROWS));
    if (number / PIECES % (SLOTS / 2))
        return (Window){matrix, number, {start, start + matrix_index(1, 0)}};
    const uint last = matrix_index(HEIGHT - 1, 2 * TILES - LENGTH(ROWS));
    return (Window){
        matrix, number, {min(starts[number].x, last), min(starts[number].y, last)}, true};
}

INLINE void row_core(Tile tile, uint job, int product, global Point *kept)
{
    const int s = LAST(ROWS);
    Point a[MAX_RADIX], b[MAX_RADIX], w[MAX_RADIX];
    get_twiddles(w, tile, ROWS, s, job);
    read_inputs(a, tile, ROWS, s, 0, job);
    read_inputs(b, tile, ROWS, s, 1, job);
    butterfly(a, w, ROW_CORE_RADIX, false);
    butterfly(b, w, ROW_CORE_RADIX, false);

    UNROLLED (i, ROW_CORE_RADIX, ROW_CORE_RADIX) {
        const Point factor = pair_factor(w[1], i * 8 / ROW_CORE_RADIX);
        global Point *other = kept + 2 * (job + i * (LENGTH(ROWS) / ROW_CORE_RADIX));
        if (product == SQUARE)
            square_pair(a + i, b + i, factor);
        else if (product == MULTIPLY)
            multiply_pair(a + i, b + i, other[0], other[1], factor);
        else
            other[0] = a[i], other[1] = b[i];
    }

    butterfly(a, w, ROW_CORE_RADIX, true);
    butterfly(b, w, ROW_CORE_RADIX, true);
    write_outputs(a, tile, ROWS, s, 0, job);
    write_outputs(b, tile, ROWS, s, 1, job);
}

/* Tiles alternate between the two buffers of the kept spectrum. */
INLINE global Point *kept_share(global Point *even, global Point *odd, uint number)
{
    return (number % 2 ? odd : even) + number / 2 * (2 * LENGTH(ROWS));
}

/* `kept` is this tile's share of the kept spectrum; a square does not use it. */
INLINE void row_pass(Tile tile, Window window, int product, global Point *kept, Monitor *monitor)
{
    enter_tile(tile, window, ROWS, monitor);
    EACH_JOB (job, ROWS, LAST(ROWS))
        row_core(tile, job, product, kept);
    if (product != KEEP)
        leave_tile(tile, window, ROWS, monitor);
}
