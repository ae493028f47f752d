#include "math/roots.h"

#include <math.h>

#define QUARTER_TURN 1.57079632679489661923132169163975144L

/* Whole quarter turns are taken off exactly, so that the roots on the axes are exact. */
static void evaluate(uint64_t k, uint64_t n, long double *re, long double *im)
{
    const uint64_t quarters = (4 * (k % n) + n / 2) / n;
    const int64_t rest = (int64_t)(4 * (k % n)) - (int64_t)(quarters * n);
    const long double angle = QUARTER_TURN * (long double)rest / (long double)n;
    const long double c = cosl(angle), s = sinl(angle);
    const long double cycle[] = {c, -s, -c, s};
    *re = cycle[quarters % 4];
    *im = cycle[(quarters + 3) % 4];
}

Complex root_of_unity(uint64_t k, uint64_t n)
{
    return root_times(k, n, 1);
}

Complex root_times(uint64_t k, uint64_t n, double scale)
{
    long double re, im;
    evaluate(k, n, &re, &im);
    return (Complex){(double)(re * scale), (double)(im * scale)};
}

Complex root_minus_one(uint64_t k, uint64_t n)
{
    long double re, im;
    evaluate(k, n, &re, &im);
    return (Complex){(double)(re - 1), (double)im};
}
