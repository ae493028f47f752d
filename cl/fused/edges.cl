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

/* A job of width 2 takes points that are neighbours in the matrix: for columns the two lines, but
 * for rows two butterflies of one line. */
typedef struct {
    uint line, butterfly, twiddles;
    bool mirrored;
    bool original; /* A row that is its own partner is read twice, but counted and written once. */
    Access access;
} EdgeJob;

INLINE EdgeJob edge_job(Window window, Lane lane, int pass, uint job)
{
    const int s = EDGE(pass), width = job_width(lane, pass, s);
    const bool takes_both_lines = pass == COLUMNS && width == 2;
    const uint line = takes_both_lines ? 0 : job % 2;
    const uint number = takes_both_lines ? job : job / 2 * width;
    const uint start = line ? window.line_start[1] : window.line_start[0];
    const Access access = {window.matrix,
                           lane,
                           start +
                               (pass == ROWS ? matrix_index(0, number) : matrix_index(number, 0)),
                           pass == ROWS ? matrix_index(0, span(ROWS, 0)) : matrix_index(SLOTS, 0),
                           RADIX(pass, s),
                           width};
    if (pass == ROWS)
        return (EdgeJob){line,
                         number,
                         number,
                         line && window.unpaired,
                         !line || window.line_start[0] != window.line_start[1],
                         access};
    return (EdgeJob){line,
                     slot_block(number),
                     number == 1 ? SLOTS / 2 : number / 2,
                     number > 1 && number % 2,
                     true,
                     access};
}

/* The same for a whole group, so most row groups skip the checksum with one branch. */
INLINE bool may_hold_first_row(Window window, int pass)
{
    return pass == COLUMNS || window.unpaired;
}

INLINE uint edge_checksum(const Butterflies *points, int pass, EdgeJob job)
{
    uint sum = 0;
    UNROLLED (k, job.access.width, 2)
        sum += first_row_checksum(job.access.lane, points->u[k], pass == ROWS ? RADIX(pass, 0) : 1,
                                  job.access.index);
    return job.original * sum;
}

/* Few rows are mirrored, and without doubles a branch costs less than the signs. */
INLINE void mirror(Butterflies *points, int pass, EdgeJob job)
{
    if (PRIMES && pass == ROWS && !job.mirrored)
        return;
    UNROLLED (k, job.access.width, 2)
        UNROLLED (i, job.access.count, MAX_RADIX)
            points->u[k][i] = conjugate_if(job.access.lane, points->u[k][i], job.mirrored);
}

INLINE void edge_transform(Butterflies *points, Tile tile, int pass, EdgeJob job, bool inverse)
{
    if (!inverse)
        mirror(points, pass, job);
    transform(points, job.access.width, tile, pass, EDGE(pass), job.twiddles, inverse);
    if (inverse)
        mirror(points, pass, job);
}

/* Where most of the matrix is beyond the last cache, a group prefetches what is due a few
 * microseconds later. So that device memory is read in long runs, a BAND of column tiles share that
 * out by rows. */
#define AHEAD_POINTS (7 << 16)
#define BAND 32

INLINE void warm_later_tile(Window window, int pass)
{
    const uint size = 2 * LENGTH(pass), later = window.number + AHEAD_POINTS / size;
    const uint first = pass == ROWS ? later : later / BAND * BAND;
    if (PRIMES || HALVED || POINTS <= 2 * SPARED_POINTS || later < SPARED_POINTS / size ||
        first + (pass == ROWS ? 1 : BAND) > POINTS / size)
        return;
    const uint row = BLOCK_ROWS * (tile_item(pass) * BAND + later % BAND);
    if (pass == ROWS && item_id() == 0)
        warm_cells(element(window.matrix, REAL_LANE, first * size, 0), 2 * size);
    if (pass == COLUMNS && row < HEIGHT)
        warm_cells(element(window.matrix, REAL_LANE, matrix_index(row, 2 * first), 0),
                   4 * BLOCK_ROWS * BAND);
}

INLINE void request_edge(Butterflies *points, Window window, Lane lane, int pass)
{
    uint number;
    if (find_job(lane, pass, EDGE(pass), 0, &number))
        request_points(points, edge_job(window, lane, pass, number).access);
    else /* Left undefined, they would take registers from the start of the kernel. */
        *points = (Butterflies){0};
}

/* Requests the first round. Twiddles go before it, so as not to queue behind the points. */
INLINE void open_tile(Butterflies *points, Tile tile, Window window, int pass)
{
    if (!RESIDENT)
        copy_twiddles(tile, pass);
    request_edge(points, window, tile.lane, pass);
    if (RESIDENT)
        group_sync();
    else
        share_twiddles(tile, pass);
}

/* From the matrix through the edge, once the first round is requested. */
INLINE void enter_tile(Butterflies *points, Tile tile, Window window, int pass, Monitor *monitor)
{
    const int s = EDGE(pass);
    if (rounds(tile.lane, pass, s) == 1)
        warm_later_tile(window, pass);
    EACH_JOB (number, tile.lane, pass, s) {
        const EdgeJob job = edge_job(window, tile.lane, pass, number);
        if (round > 0)
            request_points(points, job.access);
        await_points(points, job.access, pass, monitor);
        if (may_hold_first_row(window, pass))
            ledger_take(monitor, edge_checksum(points, pass, job));
        edge_transform(points, tile, pass, job, pass == COLUMNS);
        if (pass == COLUMNS && job.access.width == 2)
            write_both(points->u[0], points->u[1], tile, pass, s,
                       (Butterfly){0, job.butterfly, round});
        else
            UNROLLED (k, job.access.width, 2)
                write_outputs(points->u[k], tile, pass, s,
                              (Butterfly){job.line, job.butterfly + k, round});
    }
    /* Any sooner, it would hold up the later rounds. */
    if (rounds(tile.lane, pass, s) > 1)
        warm_later_tile(window, pass);
}

/* From the core back to the matrix. */
INLINE void leave_tile(Tile tile, Window window, int pass, Monitor *monitor)
{
    const int s = EDGE(pass);
    inner_stages(tile, pass, pass == ROWS);
    EACH_JOB (number, tile.lane, pass, s) {
        const EdgeJob job = edge_job(window, tile.lane, pass, number);
        Butterflies points;
        if (pass == COLUMNS && job.access.width == 2)
            read_both(points.u[0], points.u[1], tile, pass, s,
                      (Butterfly){0, job.butterfly, round});
        else
            UNROLLED (k, job.access.width, 2)
                read_inputs(points.u[k], tile, pass, s,
                            (Butterfly){job.line, job.butterfly + k, round});
        edge_transform(&points, tile, pass, job, pass == ROWS);
        tag_points(&points, job.access, pass);
        if (job.original)
            put_points(&points, job.access, pass);
        if (may_hold_first_row(window, pass))
            ledger_add(monitor, edge_checksum(&points, pass, job));
    }
}
