/* The numbers that the transform works on: complex doubles, each holding two words.
 * Outside this folder, kernels only move a Point or hand it to a function from here. */
typedef double2 Point;

INLINE Point mul(Point a, Point b)
{
    return (Point)(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
}

INLINE Point conjugate(Point a)
{
    return (Point)(a.x, -a.y);
}

/* Flips the sign bit as an integer, which spares the floating-point unit. */
INLINE Point conjugate_if(Point a, bool wanted)
{
    return (Point)(a.x, as_double(as_ulong(a.y) ^ (ulong)wanted << 63));
}

INLINE Point scaled(Point a, double scale)
{
    return a * scale;
}

INLINE Point times_i(Point a)
{
    return (Point)(-a.y, a.x);
}

/* a * b + c */
INLINE Point mul_add(Point a, Point b, Point c)
{
    return (Point)(fma(a.x, b.x, fma(-a.y, b.y, c.x)), fma(a.x, b.y, fma(a.y, b.x, c.y)));
}

/* a * (1 + delta). For a root near 1 this is as cheap as mul and has less error. */
INLINE Point mul_near_one(Point a, Point delta)
{
    return mul_add(a, delta, a);
}

/* The last bit of both halves can carry a one-bit message, at the price of one rounding. */
INLINE Point with_tag(Point a, uint tag)
{
    return as_double2((as_ulong2(a) & ~1UL) | tag);
}

INLINE bool has_tag(Point a, uint tag)
{
    return (((as_uint2(a.x).x ^ tag) | (as_uint2(a.y).x ^ tag)) & 1) == 0;
}

/* Ignores the tag. */
INLINE uint point_checksum(Point a)
{
    const uint4 bits = as_uint4(a);
    return bits.x / 2 + bits.y + 3 * (bits.z / 2 + bits.w);
}

/* Real words are packed two to a point, so frequency f of the product needs frequencies f and -f
 * of the factors. With a = Z[f], b = conj(Z[-f]) and zeta the f-th power of the transform's root:
 *     a' = a1 a2 - c,  b' = b1 b2 - c,  where c = (a1 - b1)(a2 - b2)(1 + zeta) / 4. */

#define SQRT_HALF 0.70710678118654752440

/* (1 + zeta) / 4, for zeta = root times `eighths` eighths of a turn. */
INLINE Point pair_factor(Point root, int eighths)
{
    const Point turned = eighths & 1 ? root + times_i(root) : root;
    const Point z = eighths & 2 ? times_i(turned) : turned;
    const double scale = (eighths & 1 ? SQRT_HALF : 1) * (eighths & 4 ? -0.25 : 0.25);
    return (Point)(fma(z.x, scale, 0.25), z.y * scale);
}

INLINE Point square_minus(Point a, Point c)
{
    return (Point)(fma(a.x, a.x, fma(-a.y, a.y, -c.x)), fma(a.x + a.x, a.y, -c.y));
}

INLINE void square_pair(Point *a, Point *b, Point factor)
{
    const Point d = *a - *b;
    const Point c = mul((Point)(fma(d.x, d.x, -d.y * d.y), (d.x + d.x) * d.y), factor);
    *a = square_minus(*a, c);
    *b = square_minus(*b, c);
}

INLINE void multiply_pair(Point *a, Point *b, Point other_a, Point other_b, Point factor)
{
    const Point c = mul(mul(*a - *b, other_a - other_b), factor);
    *a = mul_add(*a, other_a, -c);
    *b = mul_add(*b, other_b, -c);
}
