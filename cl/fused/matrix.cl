/* The transformed number in device memory: for each lane in turn, HEIGHT rows of 2 * TILES points,
 * rewritten in place by each pass. BLOCK_ROWS rows by two columns are contiguous, so that the
 * column pass uses halves of cache lines, and the row pass whole lines or, in a narrow lane, halves
 * too. Where the device cannot allocate it whole (HALVED), it is two buffers, each with half of
 * every lane. */
#define POINTS (WORDS / 2)

typedef struct {
    global Cell *low, *high;
} Matrix;

/* Mirrors matrix_index in src/engine/fused_tables.c. */
INLINE uint matrix_index(uint row, uint column)
{
    return (row / BLOCK_ROWS * TILES + column / 2) * (2 * BLOCK_ROWS) + row % BLOCK_ROWS * 2 +
           column % 2;
}

#define SKIP_POINTS(lane, from, count)                                                             \
    (is_narrow(lane) ? (from) + (count) : (global Cell *)((global ulong2 *)(from) + (count)))

/* The constant `offset` is kept apart so that it can become part of the instruction. */
INLINE global Cell *element(Matrix matrix, Lane lane, uint index, uint offset)
{
    const uint before = lane.index * (POINTS >> HALVED);
    if (HALVED && index + offset >= POINTS / 2)
        return SKIP_POINTS(lane, matrix.high + before, index + offset - POINTS / 2);
    return SKIP_POINTS(lane, SKIP_POINTS(lane, matrix.low + before, index), offset);
}

/* Damage to a point spreads over a whole column of words and shows as round-off. A matrix that is
 * zero or stale throughout would not, so its first row, the sums of the columns, goes through the
 * ledger. This is the share of `count` points, which are in the same row as the one at `index`. */
INLINE uint first_row_checksum(Lane lane, const Point *u, int count, uint index)
{
    uint sum = 0;
    if (index < matrix_index(BLOCK_ROWS, 0) && index % (2 * BLOCK_ROWS) < 2)
        UNROLLED (i, count, MAX_RADIX)
            sum += point_checksum(lane, u[i]);
    return sum;
}

/* Groups that wait for each other give up after this many polls, which on a GPU is about a quarter
 * of a second: longer than any pass, and far from a display's watchdog. */
#define MAX_POLLS (THREADS > 1 ? 1 << 19 : 1 << 26)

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

/* A group's place in the order of starting. Groups wait only for earlier ones, so with this for its
 * number none waits for one that has yet to get a unit. NVIDIA's cards start them in order. */
INLINE uint take_turn(local uint *turn, uint groups, global Status *status)
{
    if (PTX)
        return get_group_id(0);
    if (item_id() == 0 && (*turn = atomic_inc(&status->started) % groups) == groups - 1)
        atomic_xchg(&status->started, 0);
    group_sync();
    return *turn;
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

/* The points of one butterfly in the matrix. In a narrow lane each access can also take the next
 * point, for a second butterfly. */
typedef struct {
    Matrix matrix;
    Lane lane;
    uint index, step;
    int count, width;
} Access;

typedef struct {
    Point u[2][MAX_RADIX];
} Butterflies;

INLINE void request_point(Butterflies *to, Access access, int i)
{
    global const Cell *from = element(access.matrix, access.lane, access.index, i * access.step);
    if (!is_narrow(access.lane)) {
        to->u[0][i] = from_cells(load_two_cells(from));
    } else if (access.width == 1) {
        to->u[0][i] = from_cell(load_cell(from));
    } else {
        const ulong2 both = load_two_cells(from);
        to->u[0][i] = from_cell(both.x), to->u[1][i] = from_cell(both.y);
    }
}

/* Starts reading the points. They are not valid until await_points returns. */
INLINE void request_points(Butterflies *to, Access access)
{
    UNROLLED (i, access.count, MAX_RADIX)
        request_point(to, access, i);
}

INLINE bool has_arrived(const Butterflies *to, Access access, int i, int pass)
{
    const uint both = lacks_tag(access.lane, to->u[0][i], !pass) |
                      lacks_tag(access.lane, to->u[access.width - 1][i], !pass);
    return (both & 1) == 0;
}

INLINE void await_points(Butterflies *to, Access access, int pass, Monitor *monitor)
{
#if defined KERNEL_resident || defined KERNEL_stream
    for (uint polls = 0;;) {
        bool ready = true;
        UNROLLED (i, access.count, MAX_RADIX)
            ready &= has_arrived(to, access, i, pass);
        if (ready || !keep_polling(monitor, &polls))
            break;
        /* With only a few points, telling them apart takes longer than reading them all. */
        UNROLLED (i, access.count, MAX_RADIX)
            if (access.count < 8 || !has_arrived(to, access, i, pass))
                request_point(to, access, i);
    }
#endif
}

/* The last cache of an H100 holds about so many complex doubles beside all else. They should be the
 * ones that the next pass takes first, since its first groups all read at once. With primes,
 * arithmetic hides the memory, and neither this nor prefetching gains anything. */
#define SPARED_POINTS (22 << 16)

INLINE void tag_points(Butterflies *from, Access access, int pass)
{
    UNROLLED (k, TAGGED ? access.width : 0, 2)
        UNROLLED (i, access.count, MAX_RADIX)
            from->u[k][i] = with_tag(access.lane, from->u[k][i], pass);
}

/* The points must be spread evenly over the next pass's tiles. */
INLINE void put_points(const Butterflies *from, Access access, int pass)
{
    UNROLLED (i, access.count, MAX_RADIX) {
        global Cell *to = element(access.matrix, access.lane, access.index, i * access.step);
        const bool spared = !PRIMES && i * (POINTS / access.count) < SPARED_POINTS;
        if (!is_narrow(access.lane))
            store_two_cells(to, to_cells(from->u[0][i]), spared);
        else if (access.width == 1)
            store_cell(to, to_cell(from->u[0][i]), spared);
        else
            store_two_cells(to, (ulong2)(to_cell(from->u[0][i]), to_cell(from->u[1][i])), spared);
    }
}
