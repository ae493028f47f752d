#include "math/roots.h"

#include <math.h>

#define QUARTER_TURN 1.57079632679489661923132169163975144L

/* Whole quarter turns are taken off exactly, so that the roots on the axes are exact. */
ExactComplex root_of_unity(uint64_t k, uint64_t n)
{
    const uint64_t quarters = (4 * (k % n) + n / 2) / n;
    const int64_t rest = (int64_t)(4 * (k % n)) - (int64_t)(quarters * n);
    const long double angle = QUARTER_TURN * (long double)rest / (long double)n;
    const long double c = cosl(angle), s = sinl(angle);
    const long double cycle[] = {c, -s, -c, s};
    return (ExactComplex){cycle[quarters % 4], cycle[(quarters + 3) % 4]};
}
