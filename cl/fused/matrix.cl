/* The transformed number in device memory: HEIGHT rows of 2 * TILES points, rewritten in place by
 * each pass. BLOCK_ROWS rows by two columns are contiguous, so that both passes use whole sectors
 * of a cache line. Where the device cannot allocate it whole (HALVED), it is two buffers. */
#define POINTS (WORDS / 2)

typedef struct {
    global Point *low, *high;
} Matrix;

/* Mirrors matrix_index in src/engine/fused_tables.c. */
INLINE uint matrix_index(uint row, uint column)
{
    return (row / BLOCK_ROWS * TILES + column / 2) * (2 * BLOCK_ROWS) + row % BLOCK_ROWS * 2 +
           column % 2;
}

/* The constant `offset` is kept apart so that it can become part of the instruction. */
INLINE global Point *element(Matrix matrix, uint index, uint offset)
{
    if (HALVED && index + offset >= POINTS / 2)
        return matrix.high + (index + offset - POINTS / 2);
    return matrix.low + index + offset;
}

/* Damage to a point spreads over a whole column of words and shows as round-off. A matrix that is
 * zero or stale throughout would not, so its first row, the sums of the columns, goes through the
 * ledger. This is the share of `count` points, which are in the same row as the one at `index`. */
INLINE uint first_row_checksum(const Point *u, int count, uint index)
{
    uint sum = 0;
    if (index < matrix_index(BLOCK_ROWS, 0) && index % (2 * BLOCK_ROWS) < 2)
        UNROLLED (i, count, MAX_RADIX)
            sum += point_checksum(u[i]);
    return sum;
}

/* Groups that wait for each other give up after this many polls, which is about a second. */
#define MAX_POLLS (1 << 21)

/* Called after each failed poll. Once one work-item has given up, all others soon do. */
INLINE bool keep_polling(Monitor *monitor, uint *polls)
{
    global uint *faults = &monitor->status->faults;
    if (++*polls % 256 == 0) {
        if (*polls >= MAX_POLLS)
            atomic_or(faults, FAULT_STALL);
        monitor->stalled = load_live_int((global int *)faults) & FAULT_STALL;
    }
    return !monitor->stalled;
}

/* In the resident kernel no launch separates the passes. Instead every point is tagged with the
 * pass that wrote it, and its one reader polls until the other pass has been there. */
enum { COLUMNS, ROWS };

#ifdef KERNEL_resident
#define RESIDENT 1
#else
#define RESIDENT 0
#endif

/* Reads `count` points for `pass`, `step` apart. */
INLINE void fetch_points(Point *u, int count, Matrix matrix, uint index, uint step, int pass,
                         Monitor *monitor)
{
#if RESIDENT
    uint polls = 0;
    bool ready;
    do {
        ready = true;
        UNROLLED (i, count, MAX_RADIX)
            u[i] = load_live(element(matrix, index, i * step));
        UNROLLED (i, count, MAX_RADIX)
            ready &= has_tag(u[i], !pass);
    } while (!ready && keep_polling(monitor, &polls));
#else
    UNROLLED (i, count, MAX_RADIX)
        u[i] = load_once(element(matrix, index, i * step));
#endif
}

INLINE void put_points(const Point *u, int count, Matrix matrix, uint index, uint step, int pass)
{
    UNROLLED (i, count, MAX_RADIX) {
        if (TAGGED)
            store_live(element(matrix, index, i * step), with_tag(u[i], pass));
        else
            store_once(element(matrix, index, i * step), u[i]);
    }
}
