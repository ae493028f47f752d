/* The edge stage, which moves a tile between the matrix and local memory.
 *
 * A product needs frequencies f and -f together. So that the row pass finds them side by side, the
 * column pass stores the rows of f and -f next to each other, the second one conjugated: its last
 * stage conjugates a mirrored block and gives it the twiddles of its partner. */
#define EDGE(pass) ((pass) == ROWS ? 0 : LAST(pass))

/* Where a tile lies in the matrix. */
typedef struct {
    Matrix matrix;
    uint number;
    uint line_start[2];
    bool unpaired; /* Rows of the first two slots, of which the second is yet to be conjugated. */
} Window;

/* Output k of the butterfly in slot m goes to row k * SLOTS + m. Slots 0 and 1 take the two blocks
 * that mirror themselves, and each later pair of slots a block and its mirror. */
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

typedef struct {
    uint line, butterfly, twiddles;
    bool mirrored;
    bool original; /* A row that is its own partner is read twice, but counted and written once. */
    uint index;    /* Of its first point in the matrix; the others follow at edge_step. */
} EdgeJob;

INLINE EdgeJob edge_job(Window window, int pass, uint job)
{
    const uint line = job % 2, number = job / 2;
    const uint start = line ? window.line_start[1] : window.line_start[0];
    if (pass == ROWS)
        return (EdgeJob){line,
                         number,
                         number,
                         line && window.unpaired,
                         !line || window.line_start[0] != window.line_start[1],
                         start + matrix_index(0, number)};
    return (EdgeJob){line,
                     slot_block(number),
                     number == 1 ? SLOTS / 2 : number / 2,
                     number > 1 && number % 2,
                     true,
                     start + matrix_index(number, 0)};
}

INLINE uint edge_step(int pass)
{
    return pass == ROWS ? matrix_index(0, span(ROWS, 0)) : matrix_index(SLOTS, 0);
}

/* The same for a whole group, so most row groups skip the checksum with one branch. */
INLINE bool may_hold_first_row(Window window, int pass)
{
    return pass == COLUMNS || window.unpaired;
}

INLINE uint edge_checksum(const Point *u, int pass, EdgeJob job)
{
    return job.original * first_row_checksum(u, pass == ROWS ? RADIX(pass, 0) : 1, job.index);
}

INLINE void edge_transform(Point *u, Tile tile, int pass, EdgeJob job, bool inverse)
{
    const int s = EDGE(pass);
    UNROLLED (i, inverse ? 0 : RADIX(pass, s), MAX_RADIX)
        u[i] = conjugate_if(u[i], job.mirrored);
    transform(u, tile, pass, s, job.twiddles, inverse);
    UNROLLED (i, inverse ? RADIX(pass, s) : 0, MAX_RADIX)
        u[i] = conjugate_if(u[i], job.mirrored);
}

/* Where most of the matrix is beyond the last cache, a group sends for what is due a few
 * microseconds later. So that device memory is read in long runs, a BAND of column tiles share that
 * out by rows. */
#define AHEAD_POINTS (7 << 16)
#define BAND 32

INLINE void warm_later_tile(Window window, int pass)
{
    const uint size = 2 * LENGTH(pass), later = window.number + AHEAD_POINTS / size;
    const uint first = pass == ROWS ? later : later / BAND * BAND;
    if (HALVED || POINTS <= 2 * SPARED_POINTS || later < SPARED_POINTS / size ||
        first + (pass == ROWS ? 1 : BAND) > POINTS / size)
        return;
    const uint row = 2 * (tile_item(pass) * BAND + later % BAND);
    if (pass == ROWS && item_id() == 0)
        warm_points(window.matrix.low + first * size, size);
    if (pass == COLUMNS && row < HEIGHT)
        warm_points(window.matrix.low + matrix_index(row, 2 * first), 4 * BAND);
}

/* From the matrix up to the core. Twiddles go first, so as not to queue behind the points. */
INLINE void enter_tile(Tile tile, Window window, int pass, Monitor *monitor)
{
    const int s = EDGE(pass);
    Point u[MAX_RADIX];
    uint first_job;
    if (!RESIDENT)
        copy_twiddles(tile, pass);
    if (find_job(pass, s, 0, &first_job))
        request_points(u, RADIX(pass, s), window.matrix, edge_job(window, pass, first_job).index,
                       edge_step(pass));
    if (RESIDENT)
        group_sync();
    else
        share_twiddles(tile, pass);
    if (rounds(pass, s) == 1)
        warm_later_tile(window, pass);
    EACH_JOB (number, pass, s) {
        const EdgeJob job = edge_job(window, pass, number);
        if (round > 0)
            request_points(u, RADIX(pass, s), window.matrix, job.index, edge_step(pass));
        await_points(u, RADIX(pass, s), window.matrix, job.index, edge_step(pass), pass, monitor);
        if (may_hold_first_row(window, pass))
            monitor->ledger -= edge_checksum(u, pass, job);
        edge_transform(u, tile, pass, job, pass == COLUMNS);
        write_outputs(u, tile, pass, s, job.line, job.butterfly);
    }
    /* Any sooner, it would hold up the later rounds. */
    if (rounds(pass, s) > 1)
        warm_later_tile(window, pass);
    inner_stages(tile, pass, pass == COLUMNS);
}

/* From the core back to the matrix. */
INLINE void leave_tile(Tile tile, Window window, int pass, Monitor *monitor)
{
    const int s = EDGE(pass);
    inner_stages(tile, pass, pass == ROWS);
    EACH_JOB (number, pass, s) {
        const EdgeJob job = edge_job(window, pass, number);
        Point u[MAX_RADIX];
        read_inputs(u, tile, pass, s, job.line, job.butterfly);
        edge_transform(u, tile, pass, job, pass == ROWS);
        if (job.original)
            put_points(u, RADIX(pass, s), window.matrix, job.index, edge_step(pass), pass);
        if (may_hold_first_row(window, pass))
            monitor->ledger += edge_checksum(u, pass, job);
    }
}
