/* The column pass: finishes the inverse transform, carries, and starts the next forward transform.
 *
 * A tile is two adjacent columns, so each of its rows is one run of words, and the only thing that
 * it needs from outside is a carry per row from the tile before it. */

/* THROUGH waits for those carries and keeps the digits in registers. The other two are its halves,
 * with a register at rest and the end of a launch in place of the wait. */
enum { THROUGH, FROM_REGISTER, TO_REGISTER };

/* Marks an empty place in the mailbox. The limit on values keeps real carries away from it. */
#define NO_CARRY INT_MIN

#define COLUMN_GROUPS (TILES / COLUMNS_TOGETHER)

/* What a column pass works with, besides its tile. */
typedef struct {
    int route;
    global const Weight *restrict weights;
    global int4 *digits;
    global int *carries; /* The register's, or for THROUGH the mailbox. */
    const Steps *steps;
    Addend addend;
} Carrying;

INLINE void send_carries(const Runs *runs, global int *mailbox, Owner owner, Monitor *monitor)
{
    UNROLLED (i, RUNS, RUNS)
        store_live_int(carry_slot(mailbox, owner, i), runs->carry[i]);
    monitor->ledger += carry_checksum(runs, owner, true);
}

/* Tile 0 needs the last tile's carries, so its group stays until the pass is nearly over; every
 * other group waits for one that started before it. A swap empties the mailbox in the same trip,
 * but a load returns sooner, which is what counts in the resident kernel. */
INLINE void receive_carries(Runs *runs, global int *mailbox, Owner owner, Monitor *monitor)
{
    global int *mine = mailbox + first_slot(owner);
    UNROLLED (i, RUNS, RUNS)
        runs->carry[i] = NO_CARRY;
    for (uint polls = 0;;) {
        int least = 0;
        UNROLLED (i, RUNS, RUNS) {
            if (RESIDENT)
                runs->carry[i] = load_live_int(mine + i * (HEIGHT / RUNS));
            else if (runs->carry[i] == NO_CARRY)
                runs->carry[i] = swap_live_int(mine + i * (HEIGHT / RUNS), NO_CARRY);
        }
        UNROLLED (i, RUNS, RUNS)
            least = min(least, runs->carry[i]);
        if (least != NO_CARRY || !keep_polling(monitor, &polls))
            break;
        if (!RESIDENT)
            back_off();
    }
    UNROLLED (i, RESIDENT ? RUNS : 0, RUNS)
        store_live_int(mine + i * (HEIGHT / RUNS), NO_CARRY);
    monitor->ledger -= carry_checksum(runs, owner, false);
}

INLINE void start_line(Runs *runs, Tile tile, uint line, uint a, Owner owner, Carrying how)
{
    Point u[MAX_RADIX];
    weigh_runs(runs, u, 2 * line, owner, how.steps);
    dft(u, RUNS);
    write_outputs(u, tile, COLUMNS, 0, line, a);
}

/* A short ripple does not reach the second line, so that can start while the carries cross. */
INLINE bool starts_early(Carrying how)
{
    return how.route == THROUGH && RIPPLE == 1;
}

/* The two halves of the core's job `a`. */
INLINE void finish_square(Runs *runs, Tile tile, uint a, Owner owner, Carrying how,
                          Monitor *monitor)
{
    if (how.route == FROM_REGISTER) {
        load_runs(runs, how.digits, how.carries, owner, monitor);
        return;
    }
    Point low[MAX_RADIX], high[MAX_RADIX];
    read_inputs(low, tile, COLUMNS, 0, 0, a);
    read_inputs(high, tile, COLUMNS, 0, 1, a);
    inverse_dft(low, RUNS);
    inverse_dft(high, RUNS);
    round_runs(runs, low, high, owner, how.steps, monitor);
    if (how.route == THROUGH)
        send_carries(runs, how.carries, owner, monitor);
    add_to_runs(runs, owner, how.addend);
    if (starts_early(how))
        start_line(runs, tile, 1, a, owner, how);
}

INLINE void start_square(Runs *runs, Tile tile, uint a, Owner owner, Carrying how, Monitor *monitor)
{
    if (how.route == TO_REGISTER) {
        store_runs(runs, how.digits, how.carries, owner, monitor);
        return;
    }
    if (how.route == THROUGH)
        receive_carries(runs, how.carries, owner, monitor);
    absorb_carries(runs, owner, how.steps);
    start_line(runs, tile, 0, a, owner, how);
    if (!starts_early(how))
        start_line(runs, tile, 1, a, owner, how);
}

/* Carries take microseconds to cross, so a work-item sends those of a whole batch of rounds before
 * it waits for any. */
#define CORE_JOBS (HEIGHT / RUNS)
#define BATCH (THREADS > 1 && (CORE_JOBS - 1) / TILE_THREADS(COLUMNS) % 2 ? 2 : 1)

INLINE void find_owners(Owner *owners, uint number, uint round, Carrying how)
{
    UNROLLED (i, BATCH, BATCH)
        owners[i] =
            find_owner(min((round + i) * TILE_THREADS(COLUMNS) + tile_item(COLUMNS), CORE_JOBS - 1),
                       number, how.weights, how.steps);
}

INLINE void column_pass(Tile tile, Matrix matrix, uint group, Carrying how, Monitor *monitor)
{
    const uint share = item_id() / TILE_THREADS(COLUMNS), number = group * COLUMNS_TOGETHER + share;
    tile.points += share * (2 * COLUMNS_PLANE);
    const uint start = matrix_index(0, 2 * number);
    const Window window = {matrix, number, {start, start + 1}};
    /* Later, the weights would queue behind the points of the unit's other groups. */
    Owner owners[BATCH];
    find_owners(owners, number, 0, how);
    if (how.route == FROM_REGISTER) {
        copy_twiddles(tile, COLUMNS);
        share_twiddles(tile, COLUMNS);
    } else {
        enter_tile(tile, window, COLUMNS, monitor);
    }
    for (uint round = 0, a; round < rounds(COLUMNS, 0); round += BATCH) {
        Runs runs[BATCH];
        if (round > 0)
            find_owners(owners, number, round, how);
        UNROLLED (i, BATCH, BATCH)
            if (find_job(COLUMNS, 0, round + i, &a))
                finish_square(runs + i, tile, a, owners[i], how, monitor);
        UNROLLED (i, BATCH, BATCH)
            if (find_job(COLUMNS, 0, round + i, &a))
                start_square(runs + i, tile, a, owners[i], how, monitor);
    }
    if (how.route != TO_REGISTER)
        leave_tile(tile, window, COLUMNS, monitor);
}
