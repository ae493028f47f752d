/* A number type is a tuple of lanes: PRIMES exact ones, then the real one. Each lane transforms the
 * same words by itself, and they meet only in the carry.
 *
 * Outside this folder, kernels only move a Point or hand it to a function from here. A prime lane
 * keeps its Pair in the first bits of a Point. */
#define LANES (PRIMES + 1)

/* Wherever speed matters, `exact` is a constant after inlining; the primes share their code. */
typedef struct {
    uint exact, index;
} Lane;

#define REAL_LANE ((Lane){false, PRIMES})
#define PRIME_LANE(index) ((Lane){true, index})
#define LANE_AT(index) ((Lane){PRIMES && (index) < PRIMES, index})

#if PRIMES
#define BY_LANE(lane, prime, real) ((lane).exact ? (prime) : (real))
#else
#define BY_LANE(lane, prime, real) (real)
#endif

#define FIELD(lane) (prime_fields + (lane).index)

/* A narrow lane's points take one cell, and a wide one's two. */
#define is_narrow(lane) (REAL_BITS == 32 || BY_LANE(lane, true, false))
#define point_cells(lane) (is_narrow(lane) ? 1 : 2)
#define ALL_CELLS (PRIMES + REAL_BITS / 32)

#if REAL_BITS == 64
#define from_cell(v) ((Point)(as_double(v), 0))
#define to_cell(a) as_ulong((a).x)
#define from_cells(v) as_double2(v)
#define to_cells(a) as_ulong2(a)
#else
#define from_cell(v) as_float2(v)
#define to_cell(a) as_ulong(a)
#define from_cells(v) from_cell((v).x)
#define to_cells(a) ((ulong2)(to_cell(a), 0))
#endif

#define to_pair(a) as_int2(to_cell(a))
#define from_pair(v) from_cell(as_ulong(v))

/* For a pointer to cells in either `space`. */
#define GET_POINT(space, lane, from)                                                               \
    (is_narrow(lane) ? from_cell(*(from)) : *(space const Point *)(from))
#define SET_POINT(space, lane, to, a)                                                              \
    (is_narrow(lane) ? (void)(*(to) = to_cell(a)) : (void)(*(space Point *)(to) = (a)))

/* One half of a point, in every lane. */
typedef struct {
    Real real;
#if PRIMES
    int exact[PRIMES];
#endif
} Word;

/* These two take a point for each lane, `step` apart. */
INLINE Word get_word(const Point *points, int step, bool second)
{
    Word word = {second ? points[PRIMES * step].y : points[PRIMES * step].x};
#if PRIMES
    UNROLLED (l, PRIMES, PRIMES)
        word.exact[l] = second ? to_pair(points[l * step]).y : to_pair(points[l * step]).x;
#endif
    return word;
}

INLINE void set_words(Point *points, int step, Word first, Word second)
{
    points[PRIMES * step] = (Point)(first.real, second.real);
#if PRIMES
    UNROLLED (l, PRIMES, PRIMES)
        points[l * step] = from_pair(((Pair)(first.exact[l], second.exact[l])));
#endif
}

INLINE Point conjugate(Lane lane, Point a)
{
    return BY_LANE(lane, from_pair(prime_conjugate(to_pair(a))), real_conjugate(a));
}

INLINE Point conjugate_if(Lane lane, Point a, bool wanted)
{
    return BY_LANE(lane, wanted ? conjugate(lane, a) : a, real_conjugate_if(a, wanted));
}

INLINE Point swap_halves(Lane lane, Point a)
{
    return BY_LANE(lane, from_pair(to_pair(a).yx), a.yx);
}

/* prime.cl explains `tight`. */
INLINE Point mul(Lane lane, Point a, Point twiddle, bool tight)
{
    return BY_LANE(lane, from_pair(prime_mul(FIELD(lane), to_pair(a), to_pair(twiddle), tight)),
                   real_mul(a, twiddle));
}

/* By the twiddle's conjugate. With the halves swapped, a prime lane need not negate anything. */
INLINE Point mul_conjugate(Lane lane, Point a, Point twiddle, bool tight)
{
    return BY_LANE(lane, swap_halves(lane, mul(lane, swap_halves(lane, a), twiddle, tight)),
                   real_mul(a, real_conjugate(twiddle)));
}

/* A twiddle times one near 1, which the real lane's tables give less 1. */
INLINE Point mul_near_one(Lane lane, Point a, Point twiddle)
{
    return BY_LANE(lane, mul(lane, a, twiddle, true), real_mul_near_one(a, twiddle));
}

/* As for a twiddle of 1. */
INLINE Point mul_one(Lane lane, Point a)
{
    return BY_LANE(lane, from_pair(prime_reduce(FIELD(lane), to_pair(a))), a);
}

/* Puts a one-bit message in the last bit of each of the point's cells. */
INLINE Point with_tag(Lane lane, Point a, uint tag)
{
    return BY_LANE(lane, from_pair(prime_with_tag(FIELD(lane), to_pair(a), tag)),
                   real_with_tag(a, tag));
}

/* Odd if so. */
INLINE uint lacks_tag(Lane lane, Point a, uint tag)
{
    const uint4 bits = as_uint4(to_cells(a));
    return (bits.x ^ tag) | (is_narrow(lane) ? 0 : bits.z ^ tag);
}

INLINE uint point_checksum(Lane lane, Point a)
{
    const uint2 first = as_uint2(pinned(to_cell(a)));
    const uint2 second = is_narrow(lane) ? 0 : as_uint2(pinned(to_cells(a).y));
    return first.x + first.y + 3 * (second.x + second.y);
}

/* Squares the spectrum at a pair of frequencies, or with `other` multiplies it by that pair.
 * real.cl explains `root` and `eighths`. */
INLINE void pair_product(Lane lane, Point *a, Point *b, const Point *other, Point root, int eighths)
{
#if PRIMES
    if (lane.exact) {
        const Field f = FIELD(lane);
        const Pair factor = prime_pair_factor(f, to_pair(root), eighths);
        Pair x = to_pair(*a), y = to_pair(*b);
        if (other)
            prime_multiply_pair(f, &x, &y, to_pair(other[0]), to_pair(other[1]), factor);
        else
            prime_square_pair(f, &x, &y, factor);
        *a = from_pair(x), *b = from_pair(y);
        return;
    }
#endif
    if (other)
        real_multiply_pair(a, b, other[0], other[1], real_pair_factor(root, eighths));
    else
        real_square_pair(a, b, real_pair_factor(root, eighths));
}
