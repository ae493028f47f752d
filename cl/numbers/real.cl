/* The floating-point lane: complex numbers of REAL_BITS a half, each holding two words. */
#if REAL_BITS == 64

typedef double Real;
typedef double2 Point;
typedef long RealBits;
#define REAL(literal) literal
#define bits_of(x) as_long(x)
#define real_from(bits) as_double(bits)
#define high_word(x) as_uint2(x).y
#define double_word(high) (high)

/* Adding this leaves the nearest integer in the low bits, for magnitudes under 2^51. */
#define ROUNDER 0x1.8p52

#else

typedef float Real;
typedef float2 Point;
typedef int RealBits;
#define REAL(literal) literal##f
#define bits_of(x) as_int(x)
#define real_from(bits) as_float(bits)
#define high_word(x) as_uint(x)
/* The host takes magnitudes as the high words of doubles. */
#define double_word(high) (((high) >> 3) + ((1023u - 127) << 20))

/* Likewise under 2^22. */
#define ROUNDER 0x1.8p23f

#endif

/* High words of the largest magnitudes met so far. */
typedef struct {
    uint roundoff, value;
} Peaks;

INLINE Point real_mul(Point a, Point b)
{
    return (Point)(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
}

INLINE Point real_conjugate(Point a)
{
    return (Point)(a.x, -a.y);
}

/* Flips the sign bit as an integer, which spares the floating-point unit. */
INLINE Point real_conjugate_if(Point a, bool wanted)
{
    return (Point)(a.x, real_from(bits_of(a.y) ^ (RealBits)((ulong)wanted << (REAL_BITS - 1))));
}

INLINE Point real_times_i(Point a)
{
    return (Point)(-a.y, a.x);
}

/* a * b + c */
INLINE Point real_mul_add(Point a, Point b, Point c)
{
    return (Point)(fma(a.x, b.x, fma(-a.y, b.y, c.x)), fma(a.x, b.y, fma(a.y, b.x, c.y)));
}

/* a * (1 + delta). For a root near 1 this is as cheap as real_mul and has less error. */
INLINE Point real_mul_near_one(Point a, Point delta)
{
    return real_mul_add(a, delta, a);
}

/* The last bit of each cell can carry a one-bit message, at the price of one rounding. */
INLINE Point real_with_tag(Point a, uint tag)
{
    const Real x = real_from((bits_of(a.x) & ~1) | tag), y = real_from((bits_of(a.y) & ~1) | tag);
    return (Point)(x, REAL_BITS == 64 ? y : a.y);
}

/* Real words are packed two to a point, so frequency f of the product needs frequencies f and -f
 * of the factors. With a = Z[f], b = conj(Z[-f]) and zeta the f-th power of the transform's root:
 *     a' = a1 a2 - c,  b' = b1 b2 - c,  where c = (a1 - b1)(a2 - b2)(1 + zeta) / 4. */

#define SQRT_HALF REAL(0.70710678118654752440)

/* (1 + zeta) / 4, for zeta = root times `eighths` eighths of a turn. */
INLINE Point real_pair_factor(Point root, int eighths)
{
    const Point turned = eighths & 1 ? root + real_times_i(root) : root;
    const Point z = eighths & 2 ? real_times_i(turned) : turned;
    const Real scale = (eighths & 1 ? SQRT_HALF : 1) * (eighths & 4 ? -REAL(0.25) : REAL(0.25));
    return (Point)(fma(z.x, scale, REAL(0.25)), z.y * scale);
}

INLINE Point square_minus(Point a, Point c)
{
    return (Point)(fma(a.x, a.x, fma(-a.y, a.y, -c.x)), fma(a.x + a.x, a.y, -c.y));
}

INLINE void real_square_pair(Point *a, Point *b, Point factor)
{
    const Point d = *a - *b;
    const Point c = real_mul((Point)(fma(d.x, d.x, -d.y * d.y), (d.x + d.x) * d.y), factor);
    *a = square_minus(*a, c);
    *b = square_minus(*b, c);
}

INLINE void real_multiply_pair(Point *a, Point *b, Point other_a, Point other_b, Point factor)
{
    const Point c = real_mul(real_mul(*a - *b, other_a - other_b), factor);
    *a = real_mul_add(*a, other_a, -c);
    *b = real_mul_add(*b, other_b, -c);
}
