/* What the clfft engine does around clFFT's transforms. Data and runs are in natural order. */
#define POINTS (WORDS / 2)

#ifdef KERNEL_weigh_words
KERNEL void weigh_words(global Point *data, global const int4 *digits, global const int *carries,
                        global const Weight *restrict weights, const Steps steps)
{
    const uint run = get_global_id(0);
    if (run >= ALL_RUNS)
        return;
    Runs runs;
    Point low, high;
    load_runs(&runs, digits, carries, 0, run);
    weigh_runs(&runs, &low, &high,
               find_owner(run / FINE_WEIGHTS, run % FINE_WEIGHTS, weights, &steps), &steps);
    data[2 * run] = low;
    data[2 * run + 1] = high;
}
#endif

#ifdef KERNEL_multiply_spectra
/* data *= SCALE * other, which may be the same buffer. Root f is roots[FINE_WEIGHTS + f / FINE_WEIGHTS]
 * times (1 + roots[f % FINE_WEIGHTS]). */
KERNEL void multiply_spectra(global Point *data, global const Point *other,
                             global const Point *restrict roots)
{
    const uint f = get_global_id(0), mirror = f ? POINTS - f : 0;
    if (f > POINTS / 2)
        return;
    const Point root =
        mul_near_one(roots[FINE_WEIGHTS + f / FINE_WEIGHTS], roots[f % FINE_WEIGHTS]);
    Point a = data[f], b = conjugate(data[mirror]);
    multiply_pair(&a, &b, other[f], conjugate(other[mirror]), pair_factor(root, 0));
    data[mirror] = scaled(conjugate(b), SCALE);
    data[f] = scaled(a, SCALE);
}
#endif

#ifdef KERNEL_round_words
KERNEL void round_words(global const Point *data, global int4 *digits, global int *carries,
                        global const Weight *restrict weights, const Steps steps,
                        global uint *status, const Addend addend)
{
    const uint run = get_global_id(0);
    if (run >= ALL_RUNS)
        return;
    Monitor monitor = monitor_start(status);
    const Owner owner = find_owner(run / FINE_WEIGHTS, run % FINE_WEIGHTS, weights, &steps);
    const Point low = data[2 * run], high = data[2 * run + 1];
    Runs runs;
    round_runs(&runs, &low, &high, owner, &steps, &monitor.peaks);
    add_to_runs(&runs, owner, addend);
    store_runs(&runs, digits, carries, 0, run);
    monitor_report(&monitor, &steps);
}
#endif
