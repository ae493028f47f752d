/* A pass: one group transforms a tile of two lines, in place in local memory, in up to five stages.
 *
 * Stage s sees each line as a number of blocks and splits every block RADIX ways. All butterflies
 * of a block share their twiddles, and a butterfly writes the places that it read, so one barrier
 * between stages is enough. Frequencies end up in digit-reversed order; only the host's tables
 * know it. The stage at one end, the edge, exchanges with device memory. In the stage at the other
 * end, the core, a work-item holds both lines and does the pass's real business.
 *
 * Local memory holds one lane of a tile at a time.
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

/* The columns' twiddles may hold weights too, and then each direction has its own. */
#define DIRECTIONS(pass) ((pass) == COLUMNS && PRIMES ? 2 : 1)

typedef struct {
    Lane lane;
    local Cell *points;
    local Point *twiddles;                /* A row's factors, then stages 1 to CACHED - 1. */
    global const Point *restrict roots;   /* By lane, direction, stage, seed and block. */
    global const Point *restrict factors; /* Rows only: this row's share, by stage and seed. */
} Tile;

INLINE global const Point *stage_roots(Tile tile, int pass, int s, bool inverse)
{
    const uint table = tile.lane.index * DIRECTIONS(pass) + inverse % DIRECTIONS(pass);
    return tile.roots + table * table_start(pass, OF(pass, STAGES)) + table_start(pass, s);
}

/* A gap after each butterfly of the last stage keeps its work-items in different memory banks. */
INLINE uint padded(int pass, uint position)
{
    return position + position / RADIX(pass, LAST(pass)) * OF(pass, PADDING);
}

/* A place takes two cells. In a narrow lane the two lines share them, and in a wide one the lines
 * are PLANE places apart. */
#define TILE_CELLS(pass) (REAL_BITS / 16 * OF(pass, PLANE))

INLINE local Cell *input(Tile tile, int pass, int s, uint line, uint number, int i)
{
    const uint block = number / span(pass, s), offset = number % span(pass, s);
    local Cell *first = tile.points + line * (is_narrow(tile.lane) ? 1 : 2 * OF(pass, PLANE)) +
                        2 * block * padded(pass, span(pass, s) * RADIX(pass, s)) +
                        2 * padded(pass, offset);
    return first + 2 * i * padded(pass, span(pass, s));
}

/* These two move the points of butterfly `number` of a line. */
INLINE void read_inputs(Point *u, Tile tile, int pass, int s, uint line, uint number)
{
    UNROLLED (i, RADIX(pass, s), MAX_RADIX)
        u[i] = GET_POINT(local, tile.lane, input(tile, pass, s, line, number, i));
}

INLINE void write_outputs(const Point *u, Tile tile, int pass, int s, uint line, uint number)
{
    UNROLLED (i, RADIX(pass, s), MAX_RADIX)
        SET_POINT(local, tile.lane, input(tile, pass, s, line, number, i), u[i]);
}

/* The same for both lines. */
INLINE void read_both(Point *a, Point *b, Tile tile, int pass, int s, uint number)
{
    if (!is_narrow(tile.lane)) {
        read_inputs(a, tile, pass, s, 0, number);
        read_inputs(b, tile, pass, s, 1, number);
        return;
    }
    UNROLLED (i, RADIX(pass, s), MAX_RADIX) {
        const ulong2 both = *(local const ulong2 *)input(tile, pass, s, 0, number, i);
        a[i] = from_cell(both.x), b[i] = from_cell(both.y);
    }
}

INLINE void write_both(const Point *a, const Point *b, Tile tile, int pass, int s, uint number)
{
    if (!is_narrow(tile.lane)) {
        write_outputs(a, tile, pass, s, 0, number);
        write_outputs(b, tile, pass, s, 1, number);
        return;
    }
    UNROLLED (i, RADIX(pass, s), MAX_RADIX)
        *(local ulong2 *)input(tile, pass, s, 0, number, i) =
            (ulong2)(to_cell(a[i]), to_cell(b[i]));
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

INLINE void get_twiddles(Point *w, Tile tile, int pass, int s, uint number, bool inverse)
{
    const uint block = number / span(pass, s);
    UNROLLED (i, RADIX(pass, s), MAX_RADIX) {
        const bool by_fours = is_sparse(pass, s) && i > 4;
        const uint seed = by_fours ? 2 + i / 4 : i - 1;
        const uint entry = seed * twiddle_sets(pass, s);
        if (i == 0)
            continue;
        if (by_fours && i % 4)
            w[i] = mul(tile.lane, w[i - i % 4], w[i % 4], true);
        else if (s > 0 && s < OF(pass, CACHED))
            w[i] = tile.twiddles[cache_start(pass, s) + entry + block];
        else
            w[i] = seed_from_root((stage_roots(tile, pass, s, inverse) + block)[entry], tile, pass,
                                  s, seed);
    }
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
    get_twiddles(w, tile, pass, s, number, inverse);
    /* The rows' first twiddles include SCALE, whose cube cancels the gain of a whole squaring.
     * Folded weights do that themselves. */
    const bool scales = !PRIMES && pass == ROWS && s == 0;
    UNROLLED (k, width, 2) {
        if (scales && !inverse)
            job->u[k][0] *= SCALE;
        butterfly(tile.lane, job->u[k], w, RADIX(pass, s), inverse, is_tight(pass, s, inverse));
        if (scales && inverse)
            job->u[k][0] *= SCALE;
    }
}

/* A group can take TOGETHER tiles side by side, each with its share of the work-items. */
#define TILE_THREADS(pass) (THREADS / OF(pass, TOGETHER))
#define tile_item(pass) (item_id() % TILE_THREADS(pass))

/* A job is butterfly job / 2 of line job % 2, or if its width is 2, butterfly `job` of both lines.
 * PAIRED has a bit for each stage where a narrow lane's jobs are so. */
INLINE int job_width(Lane lane, int pass, int s)
{
    return s == CORE(pass) || (is_narrow(lane) && OF(pass, PAIRED) >> s & 1) ? 2 : 1;
}

/* Past stage 0 the blocks are independent; where they are dealt out to TEAMS warps, each warp needs
 * to wait only for itself. */
#define TEAMS(pass, s) ((s) == 0 ? 1 : OF(pass, TEAMS))

INLINE uint jobs_per_team(Lane lane, int pass, int s)
{
    return LENGTH(pass) / RADIX(pass, s) * (2 / job_width(lane, pass, s)) / TEAMS(pass, s);
}

INLINE uint rounds(Lane lane, int pass, int s)
{
    return (jobs_per_team(lane, pass, s) - 1) / (TILE_THREADS(pass) / TEAMS(pass, s)) + 1;
}

/* False if this work-item sits the round out. */
INLINE bool find_job(Lane lane, int pass, int s, uint round, uint *job)
{
    const uint size = TILE_THREADS(pass) / TEAMS(pass, s), turn = round * size + item_id() % size;
    const uint jobs = jobs_per_team(lane, pass, s);
    *job = tile_item(pass) / size * jobs + turn;
    return jobs % size == 0 || (round + 1) * size <= jobs || turn < jobs;
}

/* Kernels with primes would outgrow the instruction cache if rounds were unrolled. */
#if PRIMES
#define KEEP_ROUNDS _Pragma("unroll 1")
#else
#define KEEP_ROUNDS
#endif

#define EACH_JOB(job, lane, pass, s)                                                               \
    KEEP_ROUNDS for (uint round = 0, job; round < rounds(lane, pass, s);                           \
                     round++) if (find_job(lane, pass, s, round, &job))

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
    EACH_JOB (job, tile.lane, pass, s) {
        Butterflies points;
        if (job_width(tile.lane, pass, s) == 2) {
            read_both(points.u[0], points.u[1], tile, pass, s, job);
            transform(&points, 2, tile, pass, s, job, inverse);
            write_both(points.u[0], points.u[1], tile, pass, s, job);
        } else {
            read_inputs(points.u[0], tile, pass, s, job % 2, job / 2);
            transform(&points, 1, tile, pass, s, job / 2, inverse);
            write_outputs(points.u[0], tile, pass, s, job % 2, job / 2);
        }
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
