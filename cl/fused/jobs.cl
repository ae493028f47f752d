/* A pass: one group transforms a tile of two lines, in place, in up to five stages.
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

/* The distance between the inputs of a butterfly. */
INLINE uint span(int pass, int s)
{
    return LENGTH(pass) / blocks(pass, s + 1);
}

/* In the columns' last stage, output k of the butterfly in slot m goes to row k * SLOTS + m. Slots
 * 0 and 1 take the two blocks that mirror themselves, and each later pair of slots a block and its
 * mirror. edges.cl has the reason. */
#define SLOTS blocks(COLUMNS, LAST(COLUMNS))

/* The blocks whose first nonzero digit is that of stage s mirror each other from both ends of their
 * range. Mirrors set_frequency in src/engine/fused_tables.c. */
INLINE uint slot_block(uint slot)
{
    uint block = 0;
    UNROLLED (i, LAST(COLUMNS), 4) {
        const int s = LAST(COLUMNS) - 1 - i;
        const uint first = SLOTS / blocks(COLUMNS, s + 1), end = SLOTS / blocks(COLUMNS, s);
        const uint pair = slot / 2 - (first + 1) / 2;
        if (slot / 2 >= (first + 1) / 2)
            block = slot % 2 ? end - 1 - pair : first + pair;
        if (slot == 1 && (end - first) % 2)
            block = (first + end) / 2;
    }
    return block;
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

/* The most rounds in a kernel that has a tile in parts, or else 0. */
#if defined KERNEL_columns
#define HELD_ROUNDS (COLUMNS_PARTS > 1 ? COLUMNS_ROUNDS : 0)
#elif defined KERNEL_rows
#define HELD_ROUNDS (ROWS_PARTS > 1 ? ROWS_ROUNDS : 0)
#elif COLUMNS_PARTS > 1 || ROWS_PARTS > 1
#define HELD_ROUNDS (COLUMNS_ROUNDS > ROWS_ROUNDS ? COLUMNS_ROUNDS : ROWS_ROUNDS)
#else
#define HELD_ROUNDS 0
#endif

/* Kernels with primes would outgrow the instruction cache if rounds were unrolled. A tile in parts
 * stays in registers only if they are. */
#if PRIMES
#define EACH_ROUND(count) _Pragma("unroll 1") for (uint round = 0; round < (count); round++)
#elif HELD_ROUNDS
#define EACH_ROUND(count) UNROLLED (round, count, HELD_ROUNDS)
#else
#define EACH_ROUND(count) for (uint round = 0; round < (count); round++)
#endif

#define EACH_JOB(job, lane, pass, s)                                                               \
    uint job;                                                                                      \
    EACH_ROUND (rounds(lane, pass, s))                                                             \
        if (find_job(lane, pass, s, round, &job))
