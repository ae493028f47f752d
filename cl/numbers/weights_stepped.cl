/* Between integers and weighted doubles, with the round-off measured on the way, for the type that
 * has no primes.
 *
 * The word at bit position x, rounded up, has the weight 2^(ceil(x) - x), in [1, 2). A product of
 * weights is the weight for the sum of their positions, up to a power of two; so is a product of
 * inverses, which lie in (1/2, 1]. Overwriting the exponent puts that right. The host lifts every
 * weight by a hair, and lowers every inverse, so that none lies on the edge of its range. */
#if !PRIMES

/* (weight, inverse weight) */
typedef double2 Weight;
typedef Weight OwnerWeight; /* That of a work-item's first word. */
typedef double WordWeight;

typedef long Value;
typedef int Carry;

#define TILE_WEIGHTS 0

INLINE void prepare_weights(local Weight *own, global const Weight *table, uint tile, uint item,
                            uint items)
{
}

INLINE OwnerWeight owner_weight(local const Weight *own, global const Weight *table, uint coarse,
                                uint fine)
{
    return table[fine] * table[FINE_WEIGHTS + coarse];
}

INLINE WordWeight stepped_weight(OwnerWeight base, Weight step, bool inverse)
{
    return inverse ? with_exponent(base.y * step.y, -1) : with_exponent(base.x * step.x, 0);
}

INLINE Word weigh(int digit, bool has_excess, int excess, WordWeight weight)
{
    return (Word){(digit + (has_excess ? excess : 0)) * weight};
}

/* The integer that x stands for. It is meaningful only while both peaks are within their limits. */
INLINE Value unweigh(Word x, WordWeight inverse, Peaks *peaks)
{
    const double rounded = fma(x.real, inverse, ROUNDER);
    peaks->roundoff =
        raise_peak(peaks->roundoff, high_word(fma(x.real, inverse, ROUNDER - rounded)));
    peaks->value = raise_peak(peaks->value, high_word(x.real));
    return as_long(rounded) - as_long(ROUNDER);
}

/* Returns c, where v = *digit + c * 2^bits and the digit is centred on zero. Centred digits mostly
 * cancel in the convolution, so its sums grow as sqrt(WORDS) and each word holds more bits. */
INLINE Carry split_digit(long v, uint bits, int *digit)
{
    *digit = sign_extend((int)v, bits);
    return shift_down(v, bits) + ((uint)*digit >> 31);
}

/* The same for v + carry. */
INLINE Carry split_value(Value v, Carry carry, uint bits, int *digit)
{
    return split_digit(v + carry, bits, digit);
}

#endif
