/* The kernels of src/engine/probes.c. */
#ifdef KERNEL_rates

#ifdef HAS_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

enum { RATE_FLOAT, RATE_DOUBLE, RATE_MULTIPLY };

/* A step is eight operations that do not wait for each other. */
#define REPEAT(type, step)                                                                         \
    do {                                                                                           \
        type##8 x = (type##8)(1, 2, 3, 4, 5, 6, 7, 8) + (type)get_global_id(0);                    \
        const type##8 a = (type)factor;                                                            \
        for (uint i = 0; i < turns; i++)                                                           \
            x = step, x = step, x = step, x = step, x = step, x = step, x = step, x = step;        \
        if (any(x == 3 * a))                                                                       \
            atomic_inc(unused);                                                                    \
    } while (0)

/* Repeats one kind of arithmetic, so that the host can time it. `factor` is -1, and `unused` is
 * written, only so that the compiler must do the work. */
kernel void rates(uint kind, uint turns, int factor, global uint *unused)
{
    if (kind == RATE_FLOAT)
        REPEAT(float, fma(x, a, a));
#ifdef HAS_DOUBLES
    else if (kind == RATE_DOUBLE)
        REPEAT(double, fma(x, a, a));
#endif
    else
        REPEAT(int, mul_hi(x, a));
}

#else

/* Counts the words of an array that another work-item reads back right. */
kernel void local_memory(global uint *right)
{
    local volatile uint words[WORDS];
    for (uint i = get_local_id(0); i < WORDS; i += THREADS)
        words[i] = ~i;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint count = 0;
    for (uint i = THREADS - 1 - get_local_id(0); i < WORDS; i += THREADS)
        count += words[i] == ~i;
    atomic_add(right, count);
}

#endif
