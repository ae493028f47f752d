/* The column pass: finishes the inverse transform, carries, and starts the next forward transform.
 *
 * A tile is two adjacent columns, so each of its rows is one run of words, and the only thing that
 * it needs from outside is a carry per row from the tile before it. */

/* THROUGH waits for those carries and keeps the digits in registers. The other two are its halves,
 * with a register at rest and the end of a launch in place of the wait. */
enum { THROUGH, FROM_REGISTER, TO_REGISTER };

/* Marks an empty place in the mailbox. The limit on values keeps real carries away from it. */
#define NO_CARRY INT_MIN

typedef struct {
    global const Weight *restrict weights;
    global int4 *digits;
    global int *carries; /* The register's, or for THROUGH the mailbox. */
} Words;

/* Swaps the carries that go out for those that come in. Tile 0 needs the last tile's, so its group
 * stays until the launch is nearly over; every other group waits for one that started before it. */
INLINE void exchange_carries(Runs *runs, global int *mailbox, Owner owner, Monitor *monitor)
{
    UNROLLED (i, RUNS, RUNS)
        store_live_int(carry_slot(mailbox, owner, i), runs->carry[i]);
    monitor->ledger += carry_checksum(runs, owner, true);

    global int *mine = mailbox + first_slot(owner);
    for (uint polls = 0;;) {
        int least = 0;
        UNROLLED (i, RUNS, RUNS)
            runs->carry[i] = load_live_int(mine + i * (HEIGHT / RUNS));
        UNROLLED (i, RUNS, RUNS)
            least = min(least, runs->carry[i]);
        if (least != NO_CARRY || !keep_polling(monitor, &polls))
            break;
        if (!RESIDENT)
            back_off();
    }
    UNROLLED (i, RUNS, RUNS)
        store_live_int(mine + i * (HEIGHT / RUNS), NO_CARRY);
    monitor->ledger -= carry_checksum(runs, owner, false);
}

INLINE void column_core(Tile tile, uint number, uint a, int route, Words words, const Steps *steps,
                        Addend addend, Monitor *monitor)
{
    const Owner owner = find_owner(a, number, words.weights, steps);
    Point low[MAX_RADIX], high[MAX_RADIX];
    Runs runs;
    if (route == FROM_REGISTER) {
        load_runs(&runs, words.digits, words.carries, owner, monitor);
    } else {
        read_inputs(low, tile, COLUMNS, 0, 0, a);
        read_inputs(high, tile, COLUMNS, 0, 1, a);
        inverse_dft(low, RUNS);
        inverse_dft(high, RUNS);
        round_runs(&runs, low, high, owner, steps, monitor);
        add_to_runs(&runs, owner, addend);
    }
    if (route == TO_REGISTER) {
        store_runs(&runs, words.digits, words.carries, owner, monitor);
        return;
    }
    if (route == THROUGH)
        exchange_carries(&runs, words.carries, owner, monitor);
    weigh_runs(&runs, low, high, owner, steps);
    dft(low, RUNS);
    dft(high, RUNS);
    write_outputs(low, tile, COLUMNS, 0, 0, a);
    write_outputs(high, tile, COLUMNS, 0, 1, a);
}

INLINE void column_pass(Tile tile, Matrix matrix, uint number, int route, Words words,
                        const Steps *steps, Addend addend, Monitor *monitor)
{
    const uint start = matrix_index(0, 2 * number);
    const Window window = {matrix, {start, start + 1}};
    if (route == FROM_REGISTER)
        cache_twiddles(tile, COLUMNS);
    else
        enter_tile(tile, window, COLUMNS, monitor);
    EACH_JOB (a, COLUMNS, 0)
        column_core(tile, number, a, route, words, steps, addend, monitor);
    if (route != TO_REGISTER)
        leave_tile(tile, window, COLUMNS, monitor);
}
