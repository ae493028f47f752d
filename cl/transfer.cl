/* Between a register at rest and what the host sees. */

#ifdef KERNEL_unpack
/* Cuts a number, which zeros must follow, into digits. In the ledger its limb n counts 2n + 1
 * times. Mirrors monitor_number_checksum in src/engine/monitor.c. */
KERNEL void unpack(global const uint *limbs, global int4 *digits, global int *carries,
                   global const Weight *restrict weights, const Steps steps, global Status *status)
{
    const uint first = get_global_id(0);
    if (first >= OWNERS)
        return;
    Monitor monitor = monitor_start(status);
    const Owner owner = find_owner(first / FINE_WEIGHTS, first % FINE_WEIGHTS, weights, &steps);
    Runs runs;
    UNROLLED (i, RUNS, RUNS) {
        uint bits[4];
        word_sizes(bits, owner, &steps, i);
        uint start = (4UL * (first + i * OWNERS) * steps.exponent + WORDS - 1) / WORDS;
        runs.carry[i] = 0;
        UNROLLED (j, 4, 4) {
            const uint n = start / 32, offset = start % 32;
            const ulong word = upsample(limbs[n + 1], limbs[n]) & ((1UL << bits[j]) - 1) << offset;
            monitor.ledger -= (2 * n + 1) * (uint)word + (2 * n + 3) * (uint)(word >> 32);
            runs.carry[i] =
                split_digit((word >> offset) + runs.carry[i], bits[j], &runs.digit[i][j]);
            start += bits[j];
        }
    }
    store_runs(&runs, digits, carries, owner, &monitor);
    monitor_finish(&monitor);
}
#endif

#ifdef KERNEL_gather
/* Puts the words in order, each with its carry. */
KERNEL void gather(global int4 *words, global const int4 *digits, global const int *carries)
{
    const uint slot = get_global_id(0);
    if (slot < ALL_RUNS)
        words[slot % HEIGHT * TILES + slot / HEIGHT] =
            digits[slot] + (int4)(carries[slot], 0, 0, 0);
}
#endif
