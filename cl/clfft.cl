/* What the clfft engine does around clFFT's transforms. Data and runs are in natural order.
 *
 * Here whole words lie in memory as doubles, where damage to one need not show as round-off, and
 * the ledger cannot follow them through clFFT. So each product is checked exactly. Modulo the prime
 * 2^31 - 1, in which 2 has order 31, the weights are powers of two; and there, as in any ring, the
 * weighted sum of a convolution is the product of its factors' weighted sums. */
#define POINTS (WORDS / 2)
#define PRIME 0x7fffffffUL

/* Partial weighted sums, as 16-bit halves so that a slot cannot overflow. */
#define SUM_SLOTS 1024
enum { SUM_DATA, SUM_OTHER, SUM_PRODUCT, N_SUMS };

/* Congruent to x, and below 2^34. */
INLINE ulong fold(ulong x)
{
    return (x & PRIME) + (x >> 31);
}

/* A weight is 2^(phase / WORDS), and WORDS_INVERSE is 1 / WORDS modulo 31. */
INLINE void add_weighted_sum(global uint *sums, uint which, const long *values, uint run,
                             const Steps *steps)
{
    const uint phase_step = WORDS - steps->exponent % WORDS;
    uint phase = (ulong)phase_step * (4 * run) % WORDS;
    ulong sum = 0;
    UNROLLED (j, 4, 4) {
        sum += fold(fold(values[j] + (PRIME << 24)) << phase * WORDS_INVERSE % 31);
        phase += phase_step - (phase + phase_step >= WORDS ? WORDS : 0);
    }
    sum = fold(sum);
    global uint *slot = sums + 2 * which * SUM_SLOTS + run % SUM_SLOTS;
    atomic_add(slot, sum & 0xffff);
    atomic_add(slot + SUM_SLOTS, sum >> 16);
}

INLINE Owner run_owner(uint run, global const Weight *weights, const Steps *steps)
{
    Owner owner = find_owner(run / FINE_WEIGHTS, run % FINE_WEIGHTS, steps);
    owner.weight = owner_weight(0, weights, run / FINE_WEIGHTS, run % FINE_WEIGHTS);
    return owner;
}

#ifdef KERNEL_weigh_words
KERNEL void weigh_words(global Point *data, global const int4 *digits, global const int *carries,
                        global const Weight *restrict weights, const Steps steps, global uint *sums,
                        uint which, global Status *status)
{
    const uint run = get_global_id(0);
    if (run >= ALL_RUNS)
        return;
    Monitor monitor = monitor_start(status);
    const Owner owner = run_owner(run, weights, &steps);
    Runs runs;
    Lines lines;
    load_runs(&runs, digits, carries, owner, &monitor);
    absorb_carries(&runs, owner, &steps);
    UNROLLED (line, 2, 2) {
        weigh_runs(&runs, &lines, line, owner, &steps);
        data[2 * run + line] = lines.at[line][0][0];
    }
    long words[4];
    UNROLLED (j, 4, 4)
        words[j] = runs.digit[0][j] + (j == RIPPLE ? runs.carry[0] : 0);
    add_weighted_sum(sums, which, words, run, &steps);
    monitor_finish(&monitor);
}
#endif

#ifdef KERNEL_multiply_spectra
/* data *= SCALE * other, which may be the same buffer. Root f is
 * roots[FINE_WEIGHTS + f / FINE_WEIGHTS] times (1 + roots[f % FINE_WEIGHTS]). */
KERNEL void multiply_spectra(global Point *data, global const Point *other,
                             global const Point *restrict roots, global Status *status)
{
    const uint f = get_global_id(0), mirror = f ? POINTS - f : 0;
    if (f > POINTS / 2)
        return;
    monitor_start(status);
    const Point root =
        real_mul_near_one(roots[FINE_WEIGHTS + f / FINE_WEIGHTS], roots[f % FINE_WEIGHTS]);
    Point a = data[f], b = real_conjugate(data[mirror]);
    real_multiply_pair(&a, &b, other[f], real_conjugate(other[mirror]), real_pair_factor(root, 0));
    data[mirror] = real_conjugate(b) * SCALE;
    data[f] = a * SCALE;
}
#endif

#ifdef KERNEL_round_words
KERNEL void round_words(global const Point *data, global int4 *digits, global int *carries,
                        global const Weight *restrict weights, const Steps steps, global uint *sums,
                        const Addend addend, global Status *status)
{
    const uint run = get_global_id(0);
    if (run >= ALL_RUNS)
        return;
    Monitor monitor = monitor_start(status);
    const Owner owner = run_owner(run, weights, &steps);
    const Lines lines = {{{{data[2 * run]}}, {{data[2 * run + 1]}}}};
    Runs runs;
    round_to_register(&runs, &lines, digits, carries, owner, &steps, addend, &monitor);
    add_weighted_sum(sums, SUM_PRODUCT, runs.value[0], run, &steps);
    monitor_finish(&monitor);
}
#endif

#ifdef KERNEL_check_product
/* One group adds up the slots and empties them. `other` is the sum of the second factor. */
KERNEL void check_product(global uint *sums, uint other, uint keeps_other, global Status *status)
{
    local ulong shares[N_SUMS][THREADS];
    local ulong totals[N_SUMS];
    const uint item = item_id();
    monitor_start(status);
    UNROLLED (which, N_SUMS, N_SUMS) {
        ulong share = 0;
        for (uint i = item; i < SUM_SLOTS; i += THREADS) {
            global uint *slot = sums + 2 * which * SUM_SLOTS + i;
            share += slot[0] + ((ulong)slot[SUM_SLOTS] << 16);
            if (which != SUM_OTHER || !keeps_other)
                slot[0] = slot[SUM_SLOTS] = 0;
        }
        shares[which][item] = share;
    }
    group_sync();
    if (item < N_SUMS) {
        ulong total = 0;
        for (uint i = 0; i < THREADS; i++)
            total += shares[item][i];
        totals[item] = total % PRIME;
    }
    group_sync();
    if (item == 0 && totals[SUM_DATA] * totals[other] % PRIME != totals[SUM_PRODUCT])
        atomic_or(&status->faults, FAULT_PRODUCT);
}
#endif
