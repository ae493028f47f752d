/* The twiddles of a pass, and its stages between the edge and the core. */

/* The twiddles of a block are the powers of one root. Tables hold all of them, or for a sparse last
 * stage only the seeds 1, 2, 3, 4, 8 and 12, from which one product gives each of the rest. */
INLINE bool is_sparse(int pass, int s)
{
    return OF(pass, SPARSE) && s == LAST(pass) && RADIX(pass, s) > 4;
}

INLINE uint seeds(int pass, int s)
{
    return is_sparse(pass, s) ? 3 + (RADIX(pass, s) - 1) / 4 : RADIX(pass, s) - 1;
}

INLINE uint seeds_before(int pass, int s)
{
    return BEFORE(pass, s, seeds, +, 0);
}

/* One for each block, but mirrored blocks share theirs; see edges.cl. */
INLINE uint twiddle_sets(int pass, int s)
{
    return pass == COLUMNS && s == LAST(pass) ? blocks(pass, s) / 2 + 1 : blocks(pass, s);
}

INLINE uint table_size(int pass, int s)
{
    return seeds(pass, s) * twiddle_sets(pass, s);
}

INLINE uint table_start(int pass, int s)
{
    return BEFORE(pass, s, table_size, +, 0);
}

INLINE uint factor_count(int pass)
{
    return pass == ROWS ? seeds_before(ROWS, ROWS_STAGES) : 0;
}

/* Mirrors pass_twiddle_bytes in src/engine/fused_shape.c. */
INLINE uint cache_start(int pass, int s)
{
    return factor_count(pass) + table_start(pass, s) - table_size(pass, 0);
}

/* The columns' twiddles may hold weights too, and then each direction has its own. */
#define DIRECTIONS(pass) ((pass) == COLUMNS && PRIMES ? 2 : 1)

INLINE global const Point *stage_roots(Tile tile, int pass, int s, bool inverse)
{
    const uint table = tile.lane.index * DIRECTIONS(pass) + inverse % DIRECTIONS(pass);
    return tile.roots + table * table_start(pass, OF(pass, STAGES)) + table_start(pass, s);
}

/* A row's twiddles include those that belong between the passes. */
INLINE Point seed_from_root(Point root, Tile tile, int pass, int s, uint seed)
{
    if (pass == COLUMNS)
        return root;
    const Point factor = tile.twiddles[seeds_before(pass, s) + seed];
    return s == 0 ? factor : mul_near_one(tile.lane, root, factor);
}

/* The work-item's share of `count` things, among `size` work-items. */
#define EACH_SHARED(i, count, size)                                                                \
    for (uint first = 0, i; first < (count); first += (size))                                      \
        if ((i = first + item_id() % (size)) < (count))

#define EACH_CACHED(s, i, pass)                                                                    \
    UNROLLED (s, OF(pass, CACHED), 5)                                                              \
        EACH_SHARED (i, s ? table_size(pass, s) : 0, THREADS)

/* Each warp copies all of a row's factors, so that it can start without waiting for the others. */
INLINE void copy_twiddles(Tile tile, int pass)
{
    EACH_SHARED (i, factor_count(pass), WARP)
        tile.twiddles[i] = tile.factors[i];
    EACH_CACHED (s, i, pass)
        tile.twiddles[cache_start(pass, s) + i] = stage_roots(tile, pass, s, false)[i];
}

/* After this the edge has its twiddles, and after the next barrier so have the other stages. */
INLINE void share_twiddles(Tile tile, int pass)
{
    if (pass == COLUMNS) {
        group_sync();
        return;
    }
    warp_sync();
    EACH_CACHED (s, i, pass) {
        local Point *place = tile.twiddles + cache_start(pass, s) + i;
        *place = seed_from_root(*place, tile, pass, s, i / twiddle_sets(pass, s));
    }
}

/* Sets w[i] for a butterfly, given those before it. */
INLINE void get_twiddle(Point *w, int i, Tile tile, int pass, int s, uint number, bool inverse)
{
    const bool by_fours = is_sparse(pass, s) && i > 4;
    const uint block = number / span(pass, s), seed = by_fours ? 2 + i / 4 : i - 1;
    const uint entry = seed * twiddle_sets(pass, s);
    if (i == 0)
        return;
    if (by_fours && i % 4)
        w[i] = mul(tile.lane, w[i - i % 4], w[i % 4], true);
    else if (s > 0 && s < OF(pass, CACHED))
        w[i] = tile.twiddles[cache_start(pass, s) + entry + block];
    else
        w[i] = seed_from_root((stage_roots(tile, pass, s, inverse) + block)[entry], tile, pass, s,
                              seed);
}

/* Whether a prime lane's values are tight where they meet the stage's twiddles; see prime.cl.
 * Weighed digits are not, unless the core adds up at most four, and nor is what columns make of
 * tags. */
INLINE bool is_tight(int pass, int s, bool inverse)
{
    return pass == ROWS || (!TAGGED && (inverse || s > 1 || RADIX(COLUMNS, 0) <= 4));
}

/* Transforms `width` butterflies that have the twiddles of butterfly `number`. */
INLINE void transform(Butterflies *job, int width, Tile tile, int pass, int s, uint number,
                      bool inverse)
{
    Point w[MAX_RADIX];
    /* The rows' first twiddles include SCALE, whose cube cancels the gain of a whole squaring.
     * Folded weights do that themselves. */
    const bool scales = !PRIMES && pass == ROWS && s == 0;
    UNROLLED (i, KEEPS_ORDER ? 0 : RADIX(pass, s), MAX_RADIX)
        get_twiddle(w, i, tile, pass, s, number, inverse);
    UNROLLED (k, width, 2) {
        if (inverse)
            inverse_dft(tile.lane, job->u[k], RADIX(pass, s));
        if (scales)
            job->u[k][0] *= SCALE;
        UNROLLED (i, RADIX(pass, s), MAX_RADIX) {
            if (i % 4 == 0)
                keep_order();
            if (KEEPS_ORDER && k == 0)
                get_twiddle(w, i, tile, pass, s, number, inverse);
            twiddle(tile.lane, job->u[k], w, i, inverse, is_tight(pass, s, inverse));
        }
        keep_order();
        if (!inverse)
            dft(tile.lane, job->u[k], RADIX(pass, s));
    }
}

INLINE void inner_stage(Tile tile, int pass, int s, bool inverse)
{
    if (s >= LAST(pass))
        return;
    EACH_JOB (job, tile.lane, pass, s) {
        Butterflies points;
        if (job_width(tile.lane, pass, s) == 2) {
            const Butterfly which = {0, job, round};
            read_both(points.u[0], points.u[1], tile, pass, s, which);
            transform(&points, 2, tile, pass, s, job, inverse);
            write_both(points.u[0], points.u[1], tile, pass, s, which);
        } else {
            const Butterfly which = {job % 2, job / 2, round};
            read_inputs(points.u[0], tile, pass, s, which);
            transform(&points, 1, tile, pass, s, which.number, inverse);
            write_outputs(points.u[0], tile, pass, s, which);
        }
    }
    change_stage(tile, pass, s - inverse, inverse);
}

/* Everything between the first stage and the last, with the barriers on both sides. */
INLINE void inner_stages(Tile tile, int pass, bool inverse)
{
    change_stage(tile, pass, inverse ? LAST(pass) - 1 : 0, inverse);
    inner_stage(tile, pass, inverse ? 3 : 1, inverse);
    inner_stage(tile, pass, 2, inverse);
    inner_stage(tile, pass, inverse ? 1 : 3, inverse);
}
