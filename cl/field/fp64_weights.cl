/* Between integers and weighted doubles, with the round-off measured on the way.
 *
 * The word at bit position x, rounded up, has the weight 2^(ceil(x) - x), in [1, 2). A product of
 * weights is the weight for the sum of their positions, up to a power of two; so is a product of
 * inverses, which lie in (1/2, 1]. Overwriting the exponent puts that right. The host lifts every
 * weight by a hair, and lowers every inverse, so that none lies on the edge of its range. */

/* (weight, inverse weight) */
typedef double2 Weight;

/* High words of the largest magnitudes met so far. */
typedef struct {
    uint roundoff, value;
} Peaks;

INLINE Weight weight_product(Weight a, Weight b)
{
    return a * b;
}

INLINE double weigh(int digit, Weight base, Weight step)
{
    return digit * with_exponent(base.x * step.x, 0);
}

/* Adding this leaves the nearest integer in the low bits, for magnitudes under 2^51. */
#define ROUNDER 0x1.8p52

/* The integer that x stands for. It is meaningful only while both peaks are within their limits. */
INLINE long unweigh(double x, Weight base, Weight step, Peaks *peaks)
{
    const double inverse = with_exponent(base.y * step.y, -1);
    const double rounded = fma(x, inverse, ROUNDER);
    peaks->roundoff = raise_peak(peaks->roundoff, fma(x, inverse, ROUNDER - rounded));
    peaks->value = raise_peak(peaks->value, x);
    return as_long(rounded) - as_long(ROUNDER);
}
