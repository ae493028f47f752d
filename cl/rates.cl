/* Repeats one kind of arithmetic, so that the host can time it. Mirrors src/engine/rates.h. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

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

/* `factor` is -1, and `unused` is written, only so that the compiler must do the work. */
kernel void rates(uint kind, uint turns, int factor, global uint *unused)
{
    if (kind == RATE_FLOAT)
        REPEAT(float, fma(x, a, a));
    else if (kind == RATE_DOUBLE)
        REPEAT(double, fma(x, a, a));
    else
        REPEAT(int, mul_hi(x, a));
}
