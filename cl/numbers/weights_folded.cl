/* Between integers and the words of a type that has primes. The functions are those of
 * weights_stepped.cl, where the weights are explained. Modulo a prime, 2 has a WORDS-th root, so
 * each lane has the same weights in its own numbers.
 *
 * A product in a prime lane is dear, so a word takes only one. Its position is a sum: that of its
 * tile, that of its place among a work-item's words, and one for each further stage of the column
 * pass. The weights of the last are folded into those stages' twiddles. A group multiplies out the
 * first two, times each power of two by which the whole product can be too large. */
#if PRIMES

/* Mirrors append_weight in src/engine/weights.c. */
typedef struct __attribute__((aligned(16))) {
    Real real;
    int exact[PRIMES]; /* Halves of twiddles. */
    uint phase;        /* The weight is 2^(phase / WORDS). */
} Weight;

typedef local const Weight *OwnerWeight;
typedef Weight WordWeight;

/* low + multiple * Q, where Q is the product of the primes. */
typedef struct {
    long low;
    RealBits multiple;
} Value;

typedef long Carry;

/* A tile's own are by direction, word and power of two. The table has the same before the tile's
 * share is applied; then each tile's share, by direction; then each work-item's phase. */
#define TILE_WEIGHTS (2 * 4 * RUNS * WRAPS)

/* Needs a barrier before the weights are used. */
INLINE void prepare_weights(local Weight *own, global const Weight *table, uint tile, uint item,
                            uint items)
{
    for (uint first = 0, i; first < TILE_WEIGHTS / 2; first += items)
        UNROLLED (inverse, (i = first + item) < TILE_WEIGHTS / 2 ? 2 : 0, 2) {
            const Weight share = table[TILE_WEIGHTS + 2 * tile + inverse];
            Weight weight = table[inverse * (TILE_WEIGHTS / 2) + i];
            weight.real *= share.real;
            UNROLLED (l, PRIMES, PRIMES)
                weight.exact[l] = times_twiddle(prime_fields + l, weight.exact[l], share.exact[l]);
            own[inverse * (TILE_WEIGHTS / 2) + i] = weight;
        }
}

INLINE OwnerWeight owner_weight(local const Weight *own, global const Weight *table, uint row,
                                uint tile)
{
    const uint phase =
        table[TILE_WEIGHTS + 2 * tile].phase + table[TILE_WEIGHTS + 2 * TILES + row].phase;
    /* Even a damaged table must not lead outside the tile's weights. */
    return own + min(phase / WORDS, WRAPS - 2u);
}

/* `wraps` if the word's phase is below that of the work-item's first. */
INLINE WordWeight folded_weight(OwnerWeight base, int word, bool wraps, bool inverse)
{
    return (wraps ? base + 1 : base)[(inverse * 4 * RUNS + word) * WRAPS];
}

/* Weighs digit + excess, which need not fit an int. With the excess under 2^27, each half of a
 * point is within (2^31 + 2^27) * 0.53 q / 2^32 + q / 2 < 0.79 q. */
INLINE Word weigh(int digit, bool has_excess, int excess, WordWeight weight)
{
    Word x = {(has_excess ? (Real)digit + (Real)excess : (Real)digit) * weight.real};
    UNROLLED (l, PRIMES, PRIMES) {
        const long product = mul_wide(digit, weight.exact[l]);
        x.exact[l] = montgomery(prime_fields + l,
                                has_excess ? mad_wide(excess, weight.exact[l], product) : product);
    }
    return x;
}

INLINE long prime_product(void)
{
    long product = 1;
    UNROLLED (l, PRIMES, PRIMES)
        product *= prime_fields[l].q;
    return product;
}

/* By the Chinese remainder theorem the word is the sum of y * Q / q over the primes, plus a
 * multiple of Q. The inverse weights turn each prime lane into its y and the real lane into word /
 * Q, so that lane only has to find the multiple. Its distance from an integer is the round-off, and
 * damage in any lane makes that random. Each y is within 0.77 q, so `low` is within 2^57. */
INLINE Value unweigh(Word x, WordWeight inverse, Peaks *peaks)
{
    long low = 0;
    UNROLLED (l, PRIMES, PRIMES) {
        const int y = times_twiddle(prime_fields + l, x.exact[l], inverse.exact[l]);
        const int others = (int)(prime_product() / prime_fields[l].q);
        low = l ? mad_wide(y, others, low) : mul_wide(y, others);
    }
    /* With two primes Q is above 2^51, and the low word makes no difference here. */
    const int dropped = 32 * (PRIMES - 1);
    const Real known =
        (Real)(int)(low >> dropped) * ((Real)(1L << dropped) / (Real)prime_product());
    const Real rounded = fma(x.real, inverse.real, -known) + ROUNDER;
    const Real roundoff = fma(x.real, inverse.real, ROUNDER - rounded) - known;
    peaks->roundoff = raise_peak(peaks->roundoff, high_word(roundoff));
    peaks->value = raise_peak(peaks->value, high_word(x.real * inverse.real));
    return (Value){low, bits_of(rounded) - bits_of(ROUNDER)};
}

INLINE Carry split_digit(long v, uint bits, int *digit)
{
    *digit = sign_extend((int)v, bits);
    return shift_long(v, bits) + ((uint)*digit >> 31);
}

/* x = low + high * 2^32 */
INLINE int2 signed_halves(long x)
{
    return (int2)((int)x, (int)((x - (int)x) >> 32));
}

/* The sum takes up to 80 bits: low + upper * other * 2^32, as either the multiple or Q fits an int.
 * The limit on values keeps the carry within 62 bits, and upper * 2^(32 - bits) within 31. */
INLINE Carry split_value(Value v, Carry carry, uint bits, int *digit)
{
    const int2 multiple = signed_halves(v.multiple), product = signed_halves(prime_product());
    const int upper = REAL_BITS == 64 ? multiple.y : multiple.x;
    const int other = REAL_BITS == 64 ? product.x : product.y;
    const long low = mad_wide(multiple.x, product.x, v.low) + carry;
    *digit = sign_extend((int)low, bits);
    return mad_wide(shift_down(upsample(upper, 0u), bits), other, shift_long(low, bits)) +
           ((uint)*digit >> 31);
}

#endif
