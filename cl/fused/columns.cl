/* The column pass: finishes the inverse transform, carries, and starts the next forward transform.
 *
 * A tile is two adjacent columns, so each of its rows is one run of words, and the only thing that
 * it needs from outside is a carry per row from the tile before it.
 *
 * The carry needs all lanes. They go through local memory in turn, the real one last on the way in
 * and first on the way out, while the others wait in the registers of the core's work-items. */

/* THROUGH waits for those carries and keeps the digits in registers. The other two are its halves,
 * with a register at rest and the end of a launch in place of the wait. */
enum { THROUGH, FROM_REGISTER, TO_REGISTER };

/* Marks an empty place in the mailbox. The limit on values keeps real carries away from it. */
#if PRIMES
#define NO_CARRY as_long((int2)INT_MIN)
#define LIVE(operation) operation##_live_long
#else
#define NO_CARRY INT_MIN
#define LIVE(operation) operation##_live_int
#endif

#define top_word(carry) ((int)((carry) >> (8 * sizeof(Carry) - 32)))

/* A swap empties the mailbox in the same trip, but a load returns sooner. That is what counts in
 * the resident kernel, and with primes, which leave a unit few warps. */
#define LOADS_CARRIES (RESIDENT || PRIMES)

#define COLUMN_GROUPS (TILES / COLUMNS_TOGETHER)

/* What a column pass works with, besides its tile. */
typedef struct {
    int route;
    global const Weight *restrict weights;
    global int4 *digits;
    global Carry *carries; /* The register's, or for THROUGH the mailbox. */
    const Steps *steps;
    Addend addend;
} Carrying;

INLINE void send_carries(const Runs *runs, global Carry *mailbox, Owner owner, Monitor *monitor)
{
    UNROLLED (i, RUNS, RUNS)
        LIVE(store)(carry_slot(mailbox, owner, i), runs->carry[i]);
    ledger_add(monitor, carry_checksum(runs, owner, true));
}

/* Tile 0 needs the last tile's carries, so its group stays until the pass is nearly over; every
 * other group waits for one that started before it. */
INLINE void receive_carries(Runs *runs, global Carry *mailbox, Owner owner, Monitor *monitor)
{
    global Carry *mine = mailbox + first_slot(owner);
    UNROLLED (i, RUNS, RUNS)
        runs->carry[i] = NO_CARRY;
    for (uint polls = 0;;) {
        int least = 0;
        UNROLLED (i, RUNS, RUNS) {
            if (LOADS_CARRIES)
                runs->carry[i] = LIVE(load)(mine + i * (HEIGHT / RUNS));
            else if (top_word(runs->carry[i]) == INT_MIN)
                runs->carry[i] = swap_live_int((global int *)mine + i * (HEIGHT / RUNS), NO_CARRY);
        }
        UNROLLED (i, RUNS, RUNS)
            least = min(least, top_word(runs->carry[i]));
        if (least != INT_MIN || !keep_polling(monitor, &polls))
            break;
        if (!RESIDENT)
            back_off();
    }
    UNROLLED (i, LOADS_CARRIES ? RUNS : 0, RUNS)
        LIVE(store)(mine + i * (HEIGHT / RUNS), NO_CARRY);
    ledger_take(monitor, carry_checksum(runs, owner, false));
}

INLINE void start_line(Runs *runs, Lines *lines, Tile tile, uint line, Butterfly job, Owner owner,
                       Carrying how)
{
    weigh_runs(runs, lines, line, owner, how.steps);
    dft(REAL_LANE, lines->at[line][PRIMES], RUNS);
    write_outputs(lines->at[line][PRIMES], tile, COLUMNS, 0,
                  (Butterfly){line, job.number, job.round});
}

/* A short ripple does not reach the second line, so that can start while the carries cross. */
INLINE bool starts_early(Carrying how)
{
    return how.route == THROUGH && RIPPLE == 1;
}

/* Takes a lane of the core's job out of local memory and through the last butterflies. */
INLINE void finish_lane(Lines *lines, Tile tile, Butterfly job)
{
    const uint l = tile.lane.index;
    read_both(lines->at[0][l], lines->at[1][l], tile, COLUMNS, 0, job);
    UNROLLED (line, 2, 2)
        inverse_dft(tile.lane, lines->at[line][l], RUNS);
}

/* The two halves of that job. */
INLINE void finish_square(Runs *runs, Lines *lines, Tile tile, Butterfly job, Owner owner,
                          Carrying how, Monitor *monitor)
{
    if (how.route == FROM_REGISTER) {
        load_runs(runs, how.digits, how.carries, owner, monitor);
        return;
    }
    finish_lane(lines, tile, job);
    if (how.route == TO_REGISTER) {
        round_to_register(runs, lines, how.digits, how.carries, owner, how.steps, how.addend,
                          monitor);
        return;
    }
    monitor_peaks(monitor, round_runs(runs, lines, owner, how.steps), how.steps->value_limit);
    if (ADDEND_CARRIES)
        add_to_runs(runs, owner, how.steps, how.addend);
    send_carries(runs, how.carries, owner, monitor);
    if (!ADDEND_CARRIES)
        add_to_runs(runs, owner, how.steps, how.addend);
    if (starts_early(how))
        start_line(runs, lines, tile, 1, job, owner, how);
}

INLINE void start_square(Runs *runs, Lines *lines, Tile tile, Butterfly job, Owner owner,
                         Carrying how, Monitor *monitor)
{
    if (how.route == TO_REGISTER)
        return;
    if (how.route == THROUGH)
        receive_carries(runs, how.carries, owner, monitor);
    absorb_carries(runs, owner, how.steps);
    start_line(runs, lines, tile, 0, job, owner, how);
    if (!starts_early(how))
        start_line(runs, lines, tile, 1, job, owner, how);
}

/* Carries take microseconds to cross, so a work-item sends those of a whole batch of rounds before
 * it waits for any. */
#define CORE_JOBS (HEIGHT / RUNS)
#define CORE_ROUNDS ((CORE_JOBS - 1) / TILE_THREADS(COLUMNS) + 1)
#define BATCH (THREADS > 1 && CORE_ROUNDS % 2 == 0 ? 2 : 1)
#define find_core_job(round, a) find_job(REAL_LANE, COLUMNS, 0, round, a)

/* The prime lanes wait in these for all rounds, which on a GPU must be one batch. */
#define LINE_SETS (PRIMES ? CORE_ROUNDS : BATCH)

#define EACH_CORE_JOB(a, set)                                                                      \
    for (uint round = 0, a, set; round < CORE_ROUNDS; round += BATCH)                              \
        UNROLLED (i, BATCH, BATCH)                                                                 \
            if (find_core_job(set = round + i, &a))

/* A loop, so that two primes share their code. Arrays in registers need constant indices, so the
 * core stays out of that: one prime has it between the turns, and the other before or after. */
#define EACH_PRIME(l) _Pragma("unroll 1") for (uint l = 0; l < PRIMES; l++)
#define LAST_PRIME (PRIMES - 1)

INLINE void finish_prime(Lines *lines, Tile tile, uint l)
{
    tile.lane = PRIME_LANE(l);
    EACH_CORE_JOB (a, set)
        finish_lane(lines + set, tile, (Butterfly){0, a});
}

INLINE void start_prime(Lines *lines, Tile tile, uint l)
{
    tile.lane = PRIME_LANE(l);
    EACH_CORE_JOB (a, set) {
        UNROLLED (line, 2, 2)
            dft(tile.lane, lines[set].at[line][l], RUNS);
        write_both(lines[set].at[0][l], lines[set].at[1][l], tile, COLUMNS, 0, (Butterfly){0, a});
    }
}

/* From the matrix up to the real lane's core. Each lane is read during the one before it. */
INLINE void enter_lanes(Lines *lines, Tile tile, Window window, Monitor *monitor)
{
    Butterflies edge;
    tile.lane = LANE_AT(0);
    open_tile(&edge, tile, window, COLUMNS);
#if PRIMES
    EACH_PRIME (l) {
        tile.lane = PRIME_LANE(l);
        enter_tile(&edge, tile, window, COLUMNS, monitor);
        request_edge(&edge, window, LANE_AT(l + 1), COLUMNS);
        inner_stages(tile, COLUMNS, true);
        if (l < LAST_PRIME)
            finish_prime(lines, tile, 0);
        group_sync();
    }
    finish_prime(lines, tile, LAST_PRIME);
    group_sync();
#endif
    tile.lane = REAL_LANE;
    enter_tile(&edge, tile, window, COLUMNS, monitor);
    inner_stages(tile, COLUMNS, true);
}

INLINE void leave_lanes(Lines *lines, Tile tile, Window window, Monitor *monitor)
{
    leave_tile(tile, window, COLUMNS, monitor);
#if PRIMES
    group_sync();
    start_prime(lines, tile, 0);
    EACH_PRIME (l) {
        tile.lane = PRIME_LANE(l);
        leave_tile(tile, window, COLUMNS, monitor);
        group_sync();
        if (l < LAST_PRIME)
            start_prime(lines, tile, LAST_PRIME);
    }
#endif
}

INLINE void find_owners(Owner *owners, local const Weight *own, uint number, uint round,
                        Carrying how)
{
    UNROLLED (i, BATCH, BATCH) {
        const uint a = min((round + i) * TILE_THREADS(COLUMNS) + tile_item(COLUMNS), CORE_JOBS - 1);
        owners[i] = find_owner(a, number, how.steps);
        owners[i].weight = owner_weight(own, how.weights, a, number);
    }
}

/* Where a tile has weights of its own, they take the place of its twiddles in local memory. */
INLINE void column_pass(Tile tile, Matrix matrix, uint group, Carrying how, Monitor *monitor)
{
    const uint share = item_id() / TILE_THREADS(COLUMNS), number = group * COLUMNS_TOGETHER + share;
    Held held;
    tile.points += share * TILE_CELLS(COLUMNS), tile.held = &held;
    const uint start = matrix_index(0, 2 * number);
    const Window window = {matrix, number, {start, start + 1}};
    /* Later, the weights would queue behind the points of the unit's other groups. */
    local Weight *own = (local Weight *)tile.twiddles + share * TILE_WEIGHTS;
    prepare_weights(own, how.weights, number, tile_item(COLUMNS), TILE_THREADS(COLUMNS));
    Owner owners[BATCH];
    find_owners(owners, own, number, 0, how);
    Lines lines[LINE_SETS];
    if (how.route == FROM_REGISTER) {
        copy_twiddles(tile, COLUMNS);
        share_twiddles(tile, COLUMNS);
    } else {
        enter_lanes(lines, tile, window, monitor);
    }
    for (uint round = 0, a; round < CORE_ROUNDS; round += BATCH) {
        Runs runs[BATCH];
        Lines *batch = lines + (PRIMES ? round : 0);
        if (round > 0)
            find_owners(owners, own, number, round, how);
        UNROLLED (i, BATCH, BATCH)
            if (find_core_job(round + i, &a))
                finish_square(runs + i, batch + i, tile, (Butterfly){0, a, round + i}, owners[i],
                              how, monitor);
        UNROLLED (i, BATCH, BATCH)
            if (find_core_job(round + i, &a))
                start_square(runs + i, batch + i, tile, (Butterfly){0, a, round + i}, owners[i],
                             how, monitor);
    }
    if (how.route != TO_REGISTER)
        leave_lanes(lines, tile, window, monitor);
}
