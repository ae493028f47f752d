/* Between a register at rest and what the host sees. */

/* In the ledger, limb n of a number counts 2n + 1 times. Mirrors monitor_checksum in
 * src/engine/monitor.c. */
INLINE uint limb_checksum(uint n, ulong two_limbs)
{
    return (2 * n + 1) * (uint)two_limbs + (2 * n + 3) * (uint)(two_limbs >> 32);
}

INLINE uint word_start(uint word, const Steps *steps)
{
    return ((ulong)word * steps->exponent + WORDS - 1) / WORDS;
}

#ifdef KERNEL_unpack
/* Cuts a number, which zeros must follow, into digits. */
KERNEL void unpack(global const uint *limbs, global int4 *digits, global Carry *carries,
                   const Steps steps, global Status *status)
{
    const uint first = get_global_id(0);
    if (first >= OWNERS)
        return;
    Monitor monitor = monitor_start(status);
    const Owner owner = find_owner(first / FINE_WEIGHTS, first % FINE_WEIGHTS, &steps);
    Runs runs;
    UNROLLED (i, RUNS, RUNS) {
        const Places places = find_places(owner, &steps, i);
        const uint *bits = places.bits;
        uint start = word_start(4 * (first + i * OWNERS), &steps);
        runs.carry[i] = 0;
        UNROLLED (j, 4, 4) {
            const uint n = start / 32, offset = start % 32;
            const ulong word = upsample(limbs[n + 1], limbs[n]) & ((1UL << bits[j]) - 1) << offset;
            monitor.ledger -= limb_checksum(n, word);
            runs.carry[i] =
                split_digit((word >> offset) + runs.carry[i], bits[j], &runs.digit[i][j]);
            start += bits[j];
        }
    }
    store_runs(&runs, digits, carries, owner);
    ledger_add(&monitor, stored_checksum(&runs, owner));
    monitor_finish(&monitor);
}
#endif

#ifdef KERNEL_pack
/* Joins the digits into the packed form of src/math/words.h. A work-item adds up the words that
 * start in one piece. */
KERNEL void pack(global uint *limbs, global const int *digits, global const Carry *carries,
                 const Steps steps, uint pieces, global Status *status)
{
    const uint piece = get_global_id(0), piece_limbs = PIECE_BITS / 32;
    if (piece >= pieces)
        return;
    Monitor monitor = monitor_start(status);
    uint word = piece ? (piece * PIECE_BITS - 1UL) * WORDS / steps.exponent + 1 : 0;
    long sum = 0;
    for (uint n = piece * piece_limbs; n < (piece + 1) * piece_limbs; n++) {
        long above = 0;
        for (; word < WORDS && word_start(word, &steps) / 32 == n; word++) {
            const uint run = word / 4, slot = run % TILES * HEIGHT + run / TILES;
            const uint offset = word_start(word, &steps) % 32;
            const int digit = digits[4 * slot + word % 4];
            const Carry carry = word % 4 ? 0 : carries[slot];
            monitor.ledger -= (2 * (run % OWNERS) + 1) * (digit + folded_carry(carry));
            const long value = (long)digit + carry;
            sum += (uint)value << offset;
            above += value >> (32 - offset);
        }
        limbs[n] = sum;
        monitor.ledger += limb_checksum(n, (uint)sum);
        sum = (sum >> 32) + above;
    }
    const uint n = pieces * piece_limbs + 2 * piece;
    limbs[n] = sum, limbs[n + 1] = sum >> 32;
    monitor.ledger += limb_checksum(n, sum);
    monitor_finish(&monitor);
}
#endif
