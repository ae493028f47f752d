/* An exact lane: the integers modulo a prime q, with i added. As q = -1 modulo the transform's
 * size, these have a root of that order whose inverse is its conjugate, just as the complex numbers
 * do.
 *
 * Values are signed and reduced lazily. The host picks 2^25 < q < 202,000,000, so
 * q / 2^32 < 0.0471.
 *   - A value is *reduced* if each half is within 0.81 q.
 *   - It is also *tight* if their magnitudes add up to less than 1.325 q, which is under 2^28.
 *   - A value of *size* n has n times those bounds. At size 8 a half is within 6.48 q, and a tight
 *     value's two halves together still fit an int.
 *   - A *twiddle* is a factor times 2^32 (Montgomery's form), with each half within 0.53 q, or in a
 *     table within q / 2.
 * Whatever a product or a reduction leaves is tight, unless its comment says otherwise. */
#if PRIMES

typedef int2 Pair;

/* A factor w within q / 2, and w * 2^32 / q rounded (Shoup's form). */
typedef int2 Factor;

/* Mirrors append_field in src/engine/numbers.c. */
typedef struct {
    int q, minus_inverse; /* -1 / q modulo 2^32. */
    int minus_q, quarter_twiddle;
    int reciprocal; /* 2^32 / q, rounded. */
    Factor sqrt_half;
    Factor sine_third;    /* Of a third of a turn. */
    Factor sqrt5_fourth;  /* Half the difference of the cosines of one and two fifths of a turn. */
    Pair sixteenth;       /* This and the next are twiddles. */
    Pair odd_roots[6][6]; /* k / radix of a turn, at [(radix - 3) / 2][k - 1]. */
} PrimeField;

constant PrimeField prime_fields[PRIMES] = PRIME_FIELDS;

typedef constant PrimeField *Field;

/* t / 2^32, to within |t| / 2^32 + q / 2. Needs |t| < 2^62. */
INLINE int montgomery(Field f, long t)
{
    return mad_exact((int)((uint)t * (uint)f->minus_inverse), f->q, t);
}

/* Within 0.77 q, for any a and half a twiddle w. */
INLINE int times_twiddle(Field f, int a, int w)
{
    return montgomery(f, mul_wide(a, w));
}

/* a * w + c. The quotient is rounded, and was at most |a| / 2^33 off before. So the product is
 * within 0.75 q for any a, and within 0.66 q up to size 8. */
INLINE int times_factor(Field f, int a, Factor w, int c)
{
    const int quotient = as_int2(mad_wide(a, w.y, 1L << 31)).y;
    return mad_low(quotient, f->minus_q, mad_low(a, w.x, c));
}

INLINE Pair prime_scaled_add(Field f, Pair a, Factor w, Pair c)
{
    return (Pair)(times_factor(f, a.x, w, c.x), times_factor(f, a.y, w, c.y));
}

INLINE Pair prime_scaled(Field f, Pair a, Factor w)
{
    return prime_scaled_add(f, a, w, 0);
}

INLINE Pair prime_sum(Pair a, Pair b, Pair c)
{
    return (Pair)(add_three(a.x, b.x, c.x), add_three(a.y, b.y, c.y));
}

/* As for the factor 1, but the quotient comes from the top half of a. That adds 2^16 to the bound,
 * which up to size 8 stays within 0.66 q. */
INLINE int reduce_half(Field f, int a)
{
    return mad_low(mad_top(a, f->reciprocal, 1 << 15) >> 16, f->minus_q, a);
}

INLINE Pair prime_reduce(Field f, Pair a)
{
    return (Pair)(reduce_half(f, a.x), reduce_half(f, a.y));
}

/* a / 2^bits, for 1 to 3 bits. Each half is within |a| / 2^bits + (1 - 1 / 2^bits) q + 1. */
INLINE Pair prime_halved(Field f, Pair a, int bits)
{
    return (a >> bits) + (a & ((1 << bits) - 1)) * ((f->q + 1) >> bits);
}

INLINE Pair prime_conjugate(Pair a)
{
    return (Pair)(a.x, -a.y);
}

INLINE Pair prime_times_i(Pair a)
{
    return (Pair)(-a.y, a.x);
}

/* These five leave products yet to be divided by 2^32. All but the first two combine the halves of
 * a, whose magnitudes together must fit an int. */
INLINE long2 wide_mul(Pair a, Pair b)
{
    return (long2)(mad_wide(a.x, b.x, mul_wide(a.y, -b.y)), mad_wide(a.y, b.x, mul_wide(a.x, b.y)));
}

INLINE long2 wide_mul_add(Pair a, Pair b, long2 c)
{
    return (long2)(mad_wide(a.x, b.x, mad_wide(a.y, -b.y, c.x)),
                   mad_wide(a.x, b.y, mad_wide(a.y, b.x, c.y)));
}

INLINE long2 wide_mul_by_three(Pair a, Pair b)
{
    const long both = mul_wide(a.x - a.y, b.y);
    return (long2)(mad_wide(a.x, b.x - b.y, both), mad_wide(a.y, b.x + b.y, both));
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

/* For a of size 8 and a twiddle w. If a is `tight`, three products do in place of four; if not, w
 * must be from a table. The result's halves are within 2^31 * 0.53 q / 2^32 + q / 2 < 0.77 q, or
 * else 6.48 q^2 / 2^32 + q / 2 < 0.81 q. Together they are within 6.48 * 1.06 q^2 / 2^32 + q
 * < 1.325 q. The product of two twiddles is a twiddle, as 2 * 0.53^2 q^2 / 2^32 < 0.03 q. */
INLINE Pair prime_mul(Field f, Pair a, Pair w, bool tight)
{
    return montgomery_pair(f, tight ? wide_mul_by_three(a, w) : wide_mul(a, w));
}

/* The message is the parity of the first half, which adding q changes. As q is added towards zero,
 * that half grows to q at most. This keeps the bounds of size 8, with which columns are stored.
 * Rows are stored reduced, so the columns that follow have halves of up to 8 q before a product and
 * 0.9 q after it. Both are well within an int, and no tightness is counted on until the carry. */
INLINE Pair prime_with_tag(Field f, Pair a, uint tag)
{
    return (Pair)((a.x ^ tag) & 1 ? a.x + (a.x < 0 ? f->q : -f->q) : a.x, a.y);
}

/* The next three are as in real.cl. This one is in Montgomery's form, with halves within 1.39 q. */
INLINE Pair prime_pair_factor(Field f, Pair root, int eighths)
{
    const Pair straight = prime_halved(f, root, 2);
    const Pair turned =
        eighths & 1 ? prime_scaled(f, straight + prime_times_i(straight), f->sqrt_half) : straight;
    const Pair z = eighths & 2 ? prime_times_i(turned) : turned;
    return (Pair)(f->quarter_twiddle, 0) + (eighths & 4 ? -z : z);
}

/* These take values of size 8, and divide the product by 2^32. Halves of differences are within
 * 1.32 q, so those of their product come out within 3.5 q^2 / 2^32 + q / 2 < 0.67 q. The last sums
 * are then within (0.67 * (1.39 + 0.89) + 2 * 0.66^2) q^2, which leaves under 0.62 q. */
INLINE void prime_square_pair(Field f, Pair *a, Pair *b, Pair factor)
{
    const Pair x = prime_reduce(f, *a), y = prime_reduce(f, *b);
    const long2 c = wide_mul_by_three(montgomery_pair(f, wide_square(x - y)), -factor);
    *a = montgomery_pair(f, wide_square_add(x, c));
    *b = montgomery_pair(f, wide_square_add(y, c));
}

INLINE void prime_multiply_pair(Field f, Pair *a, Pair *b, Pair other_a, Pair other_b, Pair factor)
{
    const Pair x = prime_reduce(f, *a), y = prime_reduce(f, *b);
    const Pair other_x = prime_reduce(f, other_a), other_y = prime_reduce(f, other_b);
    const Pair differences = montgomery_pair(f, wide_mul_by_three(x - y, other_x - other_y));
    const long2 c = wide_mul_by_three(differences, -factor);
    *a = montgomery_pair(f, wide_mul_add(x, other_x, c));
    *b = montgomery_pair(f, wide_mul_add(y, other_y, c));
}

#endif
