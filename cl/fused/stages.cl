/* A pass: one group transforms a tile of two lines, in place in local memory, in up to five stages.
 *
 * Stage s sees each line as a number of blocks and splits every block RADIX ways. All butterflies
 * of a block share their twiddles, and a butterfly writes the places that it read, so one barrier
 * between stages is enough. Frequencies end up in digit-reversed order; only the host's tables
 * know it. The stage at one end, the edge, exchanges with device memory. In the stage at the other
 * end, the core, a work-item holds both lines and does the pass's real business.
 *
 * `pass` and `s` are constants wherever these functions are inlined. The host sets COLUMNS_* and
 * ROWS_* from a Pass (src/engine/fused_shape.h). */
#define OF(pass, name) ((pass) == ROWS ? ROWS_##name : COLUMNS_##name)

#define RADIX(pass, s) ((int)(OF(pass, RADICES) >> 8 * (s)&0xff))
#define LAST(pass) (OF(pass, STAGES) - 1)
#define CORE(pass) ((pass) == ROWS ? LAST(pass) : 0)
#define LENGTH(pass) OF(pass, LENGTH)

/* Combines a term for each stage before s, without a loop that might not fold. */
#define BEFORE(pass, s, term, op, unit)                                                            \
    (((s) > 0 ? term(pass, 0) : (unit)) op((s) > 1 ? term(pass, 1) : (unit))                       \
         op((s) > 2 ? term(pass, 2) : (unit)) op((s) > 3 ? term(pass, 3) : (unit))                 \
             op((s) > 4 ? term(pass, 4) : (unit)))

INLINE uint blocks(int pass, int s)
{
    return BEFORE(pass, s, RADIX, *, 1);
}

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

/* The distance between the inputs of a butterfly. */
INLINE uint span(int pass, int s)
{
    return LENGTH(pass) / blocks(pass, s + 1);
}

typedef struct {
    local Point *points;                  /* Two lines, PLANE apart. */
    local Point *twiddles;                /* A row's factors, then stages 1 to CACHED - 1. */
    global const Point *restrict roots;   /* By stage, seed and block. */
    global const Point *restrict factors; /* Rows only: this row's share, by stage and seed. */
} Tile;

/* A gap after each butterfly of the last stage keeps its work-items in different memory banks. */
INLINE uint padded(int pass, uint position)
{
    return position + position / RADIX(pass, LAST(pass)) * OF(pass, PADDING);
}

INLINE local Point *first_input(Tile tile, int pass, int s, uint line, uint number)
{
    const uint block = number / span(pass, s), offset = number % span(pass, s);
    return tile.points + line * OF(pass, PLANE) +
           block * padded(pass, span(pass, s) * RADIX(pass, s)) + padded(pass, offset);
}

/* These two move the points of butterfly `number` of a line. */
INLINE void read_inputs(Point *u, Tile tile, int pass, int s, uint line, uint number)
{
    local const Point *first = first_input(tile, pass, s, line, number);
    UNROLLED (i, RADIX(pass, s), MAX_RADIX)
        u[i] = first[i * padded(pass, span(pass, s))];
}

INLINE void write_outputs(const Point *u, Tile tile, int pass, int s, uint line, uint number)
{
    local Point *first = first_input(tile, pass, s, line, number);
    UNROLLED (i, RADIX(pass, s), MAX_RADIX)
        first[i * padded(pass, span(pass, s))] = u[i];
}

/* A row's twiddles include those that belong between the passes. */
INLINE Point seed_from_root(Point root, Tile tile, int pass, int s, uint seed)
{
    if (pass == COLUMNS)
        return root;
    const Point factor = tile.twiddles[seeds_before(pass, s) + seed];
    return s == 0 ? factor : mul_near_one(root, factor);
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
        tile.twiddles[cache_start(pass, s) + i] = tile.roots[table_start(pass, s) + i];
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

INLINE void get_twiddles(Point *w, Tile tile, int pass, int s, uint number)
{
    const uint block = number / span(pass, s);
    UNROLLED (i, RADIX(pass, s), MAX_RADIX) {
        const bool by_fours = is_sparse(pass, s) && i > 4;
        const uint seed = by_fours ? 2 + i / 4 : i - 1;
        const uint entry = seed * twiddle_sets(pass, s) + block;
        if (i == 0)
            continue;
        if (by_fours && i % 4)
            w[i] = mul(w[i - i % 4], w[i % 4]);
        else if (s > 0 && s < OF(pass, CACHED))
            w[i] = tile.twiddles[cache_start(pass, s) + entry];
        else
            w[i] = seed_from_root(tile.roots[table_start(pass, s) + entry], tile, pass, s, seed);
    }
}

INLINE void transform(Point *u, Tile tile, int pass, int s, uint number, bool inverse)
{
    Point w[MAX_RADIX];
    get_twiddles(w, tile, pass, s, number);
    /* The rows' first twiddles include SCALE, whose cube cancels the gain of a whole squaring. */
    const bool scales = pass == ROWS && s == 0;
    if (scales && !inverse)
        u[0] = scaled(u[0], SCALE);
    butterfly(u, w, RADIX(pass, s), inverse);
    if (scales && inverse)
        u[0] = scaled(u[0], SCALE);
}

/* A group can take TOGETHER tiles side by side, each with its share of the work-items. */
#define TILE_THREADS(pass) (THREADS / OF(pass, TOGETHER))
#define tile_item(pass) (item_id() % TILE_THREADS(pass))

/* A job is a butterfly of both lines in the core, and elsewhere butterfly job / 2 of line job % 2.
 * Past stage 0 the blocks are independent; where they are dealt out to TEAMS warps, each warp needs
 * to wait only for itself. */
#define TEAMS(pass, s) ((s) == 0 ? 1 : OF(pass, TEAMS))

INLINE uint jobs_per_team(int pass, int s)
{
    return LENGTH(pass) / RADIX(pass, s) * (s == CORE(pass) ? 1 : 2) / TEAMS(pass, s);
}

INLINE uint rounds(int pass, int s)
{
    return (jobs_per_team(pass, s) - 1) / (TILE_THREADS(pass) / TEAMS(pass, s)) + 1;
}

/* False if this work-item sits the round out. */
INLINE bool find_job(int pass, int s, uint round, uint *job)
{
    const uint size = TILE_THREADS(pass) / TEAMS(pass, s), turn = round * size + item_id() % size;
    *job = tile_item(pass) / size * jobs_per_team(pass, s) + turn;
    return jobs_per_team(pass, s) % size == 0 || turn < jobs_per_team(pass, s);
}

#define EACH_JOB(job, pass, s)                                                                     \
    for (uint round = 0, job; round < rounds(pass, s); round++)                                    \
        if (find_job(pass, s, round, &job))

/* Separates stage s from stage s + 1, in either order. */
INLINE void stage_sync(int pass, int s)
{
    if (TEAMS(pass, s) > 1)
        warp_sync();
    else if (pass == ROWS && s == 0) /* Its second reader is done before a row is rewritten. */
        group_sync_all();
    else
        group_sync();
}

INLINE void inner_stage(Tile tile, int pass, int s, bool inverse)
{
    if (s >= LAST(pass))
        return;
    EACH_JOB (job, pass, s) {
        Point u[MAX_RADIX];
        read_inputs(u, tile, pass, s, job % 2, job / 2);
        transform(u, tile, pass, s, job / 2, inverse);
        write_outputs(u, tile, pass, s, job % 2, job / 2);
    }
    stage_sync(pass, inverse ? s - 1 : s);
}

/* Everything between the first stage and the last, with the barriers on both sides. */
INLINE void inner_stages(Tile tile, int pass, bool inverse)
{
    stage_sync(pass, inverse ? LAST(pass) - 1 : 0);
    inner_stage(tile, pass, inverse ? 3 : 1, inverse);
    inner_stage(tile, pass, 2, inverse);
    inner_stage(tile, pass, inverse ? 1 : 3, inverse);
}
