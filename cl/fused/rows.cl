/* The row pass: finishes the forward transform, multiplies, and starts the inverse.
 *
 * A tile is the rows of frequencies k and -k. With the second conjugated, both have the same
 * twiddles, and one work-item ends up with Z[f] and conj(Z[-f]), as the product needs. A group
 * takes one lane of it. */

/* A multiplication keeps one factor's spectrum, then multiplies the other's by it. */
enum { SQUARE, KEEP, MULTIPLY };

#define ROW_CORE_RADIX RADIX(ROWS, LAST(ROWS))

/* Middle stages cut each stored row into so many. The last tile is there because two rows are their
 * own partners. */
#define PIECES (2 * TILES / LENGTH(ROWS))
#define ROW_TILES (HEIGHT * PIECES / 2 + 1)
#define ROW_GROUPS (LANES * ROW_TILES)

/* What a row pass works with, besides its tile. */
typedef struct {
    int product;
    global Cell *kept[2]; /* Tiles alternate between these; a square does not use them. */
} Multiplying;

/* The primes go first, so that the pass ends on its shortest groups. */
#define row_lane(group) (PRIMES ? (group) / ROW_TILES : 0)
#define row_number(group) (PRIMES ? (group) % ROW_TILES : (group))

INLINE Tile row_tile(local Cell *points, local Point *twiddles, global const Point *roots,
                     global const Point *factors, uint group)
{
    const uint lane = row_lane(group), tile = lane * ROW_TILES + row_number(group);
    return (Tile){LANE_AT(lane), points, twiddles, roots, factors + tile * factor_count(ROWS)};
}

/* A tile is two neighbouring rows, unless they come from the first two slots and need the table.
 * Even if that is damaged, it must not send a group outside the matrix, or split an access. */
INLINE Window row_window(Matrix matrix, global const uint2 *starts, uint group)
{
    const uint number = row_number(group);
    const uint start = BLOCK_ROWS == 2
                           ? number * (2 * LENGTH(ROWS))
                           : matrix_index(number / PIECES * 2, number % PIECES * LENGTH(ROWS));
    if (number / PIECES % (SLOTS / 2))
        return (Window){matrix, number, {start, start + matrix_index(1, 0)}};
    const uint last = matrix_index(HEIGHT - 1, 2 * TILES - LENGTH(ROWS));
    /* Oclgrind gets the minimum of a vector and a scalar wrong. */
    const uint2 listed = min(starts[number], (uint2)last) & (is_narrow(LANE_AT(0)) ? ~1u : ~0u);
    return (Window){matrix, number, {listed.x, listed.y}, true};
}

INLINE void row_core(Tile tile, Butterfly which, int product, global Cell *kept)
{
    const int s = LAST(ROWS);
    const Lane lane = tile.lane;
    const uint job = which.number;
    Point a[MAX_RADIX], b[MAX_RADIX], w[MAX_RADIX];
    UNROLLED (i, ROW_CORE_RADIX, MAX_RADIX)
        get_twiddle(w, i, tile, ROWS, s, job, false);
    read_both(a, b, tile, ROWS, s, which);
    butterfly(lane, a, w, ROW_CORE_RADIX, false, true);
    butterfly(lane, b, w, ROW_CORE_RADIX, false, true);

    UNROLLED (i, ROW_CORE_RADIX, ROW_CORE_RADIX) {
        const int eighths = i * 8 / ROW_CORE_RADIX, cells = point_cells(lane);
        global Cell *place = kept + 2 * cells * (job + i * (LENGTH(ROWS) / ROW_CORE_RADIX));
        keep_order();
        if (product == SQUARE) {
            pair_product(lane, a + i, b + i, 0, w[1], eighths);
        } else if (product == MULTIPLY) {
            const Point other[] = {GET_POINT(global, lane, place),
                                   GET_POINT(global, lane, place + cells)};
            pair_product(lane, a + i, b + i, other, w[1], eighths);
        } else {
            SET_POINT(global, lane, place, a[i]);
            SET_POINT(global, lane, place + cells, b[i]);
        }
    }

    butterfly(lane, a, w, ROW_CORE_RADIX, true, true);
    butterfly(lane, b, w, ROW_CORE_RADIX, true, true);
    write_both(a, b, tile, ROWS, s, which);
}

/* PoCL 3 miscompiles branches that hold barriers, unless more barriers set them apart. */
#define branch_sync() (PRIMES && !PTX ? group_sync() : (void)0)

/* Does nothing unless the tile's lane is of this kind. */
INLINE void row_pass_in(Lane lane, Tile tile, Window window, Multiplying how, Monitor *monitor)
{
    if (tile.lane.exact != lane.exact)
        return;
    const uint before = lane.index * ((ROW_TILES + 1) / 2) + window.number / 2 * point_cells(lane);
    global Cell *kept = (window.number % 2 ? how.kept[1] : how.kept[0]) + before * 2 * LENGTH(ROWS);
    Butterflies edge;
    Held held;
    tile.lane = lane, tile.held = &held;
    branch_sync();
    open_tile(&edge, tile, window, ROWS);
    enter_tile(&edge, tile, window, ROWS, monitor);
    inner_stages(tile, ROWS, false);
    EACH_JOB (job, lane, ROWS, LAST(ROWS))
        row_core(tile, (Butterfly){0, job, round}, how.product, kept);
    if (how.product != KEEP)
        leave_tile(tile, window, ROWS, monitor);
    branch_sync();
}

INLINE void row_pass(Tile tile, Window window, Multiplying how, Monitor *monitor)
{
    if (PRIMES)
        row_pass_in(PRIME_LANE(tile.lane.index), tile, window, how, monitor);
    branch_sync();
    row_pass_in(REAL_LANE, tile, window, how, monitor);
    branch_sync();
}
