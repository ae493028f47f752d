/* The transformed number in device memory: HEIGHT rows of 2 * TILES points, rewritten in place by
 * each pass. Two rows by two columns are contiguous, so that the column pass uses halves of cache
 * lines and the row pass whole ones. Where the device cannot allocate it whole (HALVED), it is two
 * buffers. */
#define POINTS (WORDS / 2)

typedef struct {
    global Point *low, *high;
} Matrix;

/* Mirrors matrix_index in src/engine/fused_tables.c. */
INLINE uint matrix_index(uint row, uint column)
{
    return (row / 2 * TILES + column / 2) * 4 + row % 2 * 2 + column % 2;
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
    if (index < matrix_index(2, 0) && index % 4 < 2)
        UNROLLED (i, count, MAX_RADIX)
            sum += point_checksum(pinned(u[i]));
    return sum;
}

/* Groups that wait for each other give up after this many polls, which is about a second. */
#define MAX_POLLS (PTX ? 1 << 21 : 1 << 26)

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

/* Until so many groups of the stream kernel have finished. */
INLINE void await_groups(uint count, Monitor *monitor)
{
    global int *finished = (global int *)&monitor->status->finished;
    for (uint polls = 0;
         (int)(load_live_int(finished) - count) < 0 && keep_polling(monitor, &polls);)
        back_off();
}

/* Where no launch separates the passes, every point is TAGGED with the pass that wrote it, and its
 * one reader polls until the other pass has been there. */
enum { COLUMNS, ROWS };

#ifdef KERNEL_resident
#define RESIDENT 1
#else
#define RESIDENT 0
#endif

/* Starts reading `count` points, `step` apart. They are not valid until await_points returns. */
INLINE void request_points(Point *u, int count, Matrix matrix, uint index, uint step)
{
    UNROLLED (i, count, MAX_RADIX)
        u[i] = load_point(element(matrix, index, i * step));
}

INLINE void await_points(Point *u, int count, Matrix matrix, uint index, uint step, int pass,
                         Monitor *monitor)
{
#if defined KERNEL_resident || defined KERNEL_stream
    for (uint polls = 0;;) {
        bool ready = true;
        UNROLLED (i, count, MAX_RADIX)
            ready &= has_tag(u[i], !pass);
        if (ready || !keep_polling(monitor, &polls))
            break;
        /* With only a few points, telling them apart takes longer than reading them all. */
        UNROLLED (i, count, MAX_RADIX)
            if (count < 8 || !has_tag(u[i], !pass))
                u[i] = load_point(element(matrix, index, i * step));
    }
#endif
}

/* The last cache of an H100 holds about so many points beside all else. They should be the ones
 * that the next pass takes first, since its first groups all read at once. */
#define SPARED_POINTS (22 << 16)

/* The points must be spread evenly over the next pass's tiles. */
INLINE void put_points(const Point *u, int count, Matrix matrix, uint index, uint step, int pass)
{
    UNROLLED (i, count, MAX_RADIX)
        store_point(element(matrix, index, i * step), TAGGED ? with_tag(u[i], pass) : u[i],
                    i * (POINTS / count) < SPARED_POINTS);
}
