/* An exact lane: the integers modulo a prime q, with i added. As q = -1 modulo the transform's size,
 * these have a root of that order whose inverse is its conjugate, just as the complex numbers do.
 *
 * Values are signed and reduced lazily. One is *reduced* if it is under 2^28 in magnitude, so that
 * the sum of eight fits an int. The host picks q < 2^28 / 1.04, which makes 1.04 q reduced. A
 * *twiddle* is a factor times 2^32 (Montgomery's form), with both halves within 0.54 q. */
#if PRIMES

typedef int2 Pair;

/* A factor w within q / 2, and w * 2^32 / q rounded (Shoup's form). */
typedef int2 Factor;

/* Mirrors append_field in src/engine/numbers.c. */
typedef struct {
    int q, minus_inverse; /* -1 / q modulo 2^32. */
    int minus_q, quarter_twiddle;
    Factor one, quarter, sqrt_half;
    Factor sine_third;  /* Of a third of a turn. */
    Factor sqrt5_fourth; /* Half the difference of the cosines of one and two fifths of a turn. */
    Pair sixteenth;      /* This and the next are twiddles. */
    Pair odd_roots[6][6]; /* k / radix of a turn, at [(radix - 3) / 2][k - 1]. */
} PrimeField;

constant PrimeField prime_fields[PRIMES] = PRIME_FIELDS;

typedef constant PrimeField *Field;

/* t / 2^32, to within |t| / 2^32 + q / 2. Needs |t| < 2^62. */
INLINE int montgomery(Field f, long t)
{
    return as_int2(mad_wide((int)((uint)t * (uint)f->minus_inverse), f->q, t)).y;
}

/* Within 0.77 q, for any a and half a twiddle w. */
INLINE int times_twiddle(Field f, int a, int w)
{
    return montgomery(f, mul_wide(a, w));
}

/* Within 0.75 q for any a: the quotient is rounded, and was at most 2^31 / 2^33 off before. */
INLINE int times_factor(Field f, int a, int w, int w_over_q)
{
    const int quotient = as_int2(mad_wide(a, w_over_q, 1L << 31)).y;
    return (int)((uint)a * (uint)w + (uint)quotient * (uint)f->minus_q);
}

INLINE Pair prime_scaled(Field f, Pair a, Factor w)
{
    return (Pair)(times_factor(f, a.x, w.x, w.y), times_factor(f, a.y, w.x, w.y));
}

/* The same value, within 0.75 q. */
INLINE Pair prime_reduce(Field f, Pair a)
{
    return prime_scaled(f, a, (Factor)(1, f->one.y));
}

/* Within (|a| + q) / 2. */
INLINE Pair prime_halved(Field f, Pair a)
{
    return (a >> 1) + (a & 1) * ((f->q + 1) / 2);
}

INLINE Pair prime_conjugate(Pair a)
{
    return (Pair)(a.x, -a.y);
}

INLINE Pair prime_times_i(Pair a)
{
    return (Pair)(-a.y, a.x);
}

/* These four leave products yet to be divided by 2^32. Squares need a within 2^30. */
INLINE long2 wide_mul(Pair a, Pair b)
{
    return (long2)(mad_wide(a.x, b.x, mul_wide(a.y, -b.y)), mad_wide(a.x, b.y, mul_wide(a.y, b.x)));
}

INLINE long2 wide_mul_add(Pair a, Pair b, long2 c)
{
    return (long2)(mad_wide(a.x, b.x, mad_wide(a.y, -b.y, c.x)),
                   mad_wide(a.x, b.y, mad_wide(a.y, b.x, c.y)));
}

INLINE long2 wide_square(Pair a)
{
    return (long2)(mul_wide(a.x + a.y, a.x - a.y), mul_wide(2 * a.x, a.y));
}

INLINE long2 wide_square_add(Pair a, long2 c)
{
    return (long2)(mad_wide(a.x + a.y, a.x - a.y, c.x), mad_wide(2 * a.x, a.y, c.y));
}

INLINE Pair montgomery_pair(Field f, long2 t)
{
    return (Pair)(montgomery(f, t.x), montgomery(f, t.y));
}

/* For any a and a twiddle w, within 2 * 2^31 * 0.54 q / 2^32 + q / 2 = 1.04 q. If a is a twiddle too,
 * so is the product: 2 * 0.54^2 q^2 / 2^32 < 0.04 q. */
INLINE Pair prime_mul(Field f, Pair a, Pair w)
{
    return montgomery_pair(f, wide_mul(a, w));
}

/* The message is the parity of the first half, which adding q changes. As q is added towards zero,
 * a reduced value stays so. */
INLINE Pair prime_with_tag(Field f, Pair a, uint tag)
{
    return (Pair)((a.x ^ tag) & 1 ? a.x + (a.x < 0 ? f->q : -f->q) : a.x, a.y);
}

/* The next three are as in real.cl. This one is in Montgomery's form, and within 1.25 q. */
INLINE Pair prime_pair_factor(Field f, Pair root, int eighths)
{
    const Pair straight = prime_scaled(f, root, f->quarter);
    const Pair turned =
        eighths & 1 ? prime_scaled(f, straight + prime_times_i(straight), f->sqrt_half) : straight;
    const Pair z = eighths & 2 ? prime_times_i(turned) : turned;
    return (Pair)(f->quarter_twiddle, 0) + (eighths & 4 ? -z : z);
}

/* These take any values, and divide the product by 2^32. Differences are within 1.5 q, so their
 * product comes out within 4.5 q^2 / 2^32 + q / 2 < 0.78 q. The last sums are then within
 * (2 * 0.78 * 1.25 + 2 * 0.75^2) q^2, which leaves under 0.7 q. */
INLINE void prime_square_pair(Field f, Pair *a, Pair *b, Pair factor)
{
    const Pair x = prime_reduce(f, *a), y = prime_reduce(f, *b);
    const long2 c = wide_mul(montgomery_pair(f, wide_square(x - y)), -factor);
    *a = montgomery_pair(f, wide_square_add(x, c));
    *b = montgomery_pair(f, wide_square_add(y, c));
}

INLINE void prime_multiply_pair(Field f, Pair *a, Pair *b, Pair other_a, Pair other_b, Pair factor)
{
    const Pair x = prime_reduce(f, *a), y = prime_reduce(f, *b);
    const Pair other_x = prime_reduce(f, other_a), other_y = prime_reduce(f, other_b);
    const long2 c = wide_mul(prime_mul(f, x - y, other_x - other_y), -factor);
    *a = montgomery_pair(f, wide_mul_add(x, other_x, c));
    *b = montgomery_pair(f, wide_mul_add(y, other_y, c));
}

#endif
