/* Butterflies: transforms of 2 to 16 points in registers, for any lane. */
#define MAX_RADIX 16

/* RADIX_SET has a bit for each radix of the kernel; leaving the others out shortens the build. */
#define HAS_RADIX(n) (RADIX_SET >> (n)&1)
#define IS_RADIX(n) (HAS_RADIX(n) && radix == (n))

/* A transform that a lane has itself. prime_dft.cl explains `size`. */
#if PRIMES
#define LANE_DFT(lane, u, radix, prime_call, real_call)                                            \
    do {                                                                                           \
        Pair pairs[MAX_RADIX];                                                                     \
        if (!(lane).exact) {                                                                       \
            real_call;                                                                             \
            break;                                                                                 \
        }                                                                                          \
        UNROLLED (n, radix, MAX_RADIX)                                                             \
            pairs[n] = to_pair((u)[n]);                                                            \
        prime_call;                                                                                \
        UNROLLED (n, radix, MAX_RADIX)                                                             \
            (u)[n] = from_pair(pairs[n]);                                                          \
    } while (0)
#else
#define LANE_DFT(lane, u, radix, prime_call, real_call) real_call
#endif

INLINE void dft2(Lane lane, Point *u)
{
    LANE_DFT(lane, u, 2, prime_dft2(pairs), real_dft2(u));
}

INLINE void dft4(Lane lane, Point *u)
{
    LANE_DFT(lane, u, 4, prime_dft4(pairs, 1), real_dft4(u, 1, 1, 1));
}

INLINE void dft_odd(Lane lane, Point *u, int radix, int size)
{
    LANE_DFT(lane, u, radix, prime_dft_odd(FIELD(lane), pairs, radix, size),
             real_dft_odd(u, radix));
}

/* Radix a * b for coprime a (2, 3 or 4) and odd b, which needs no twiddles (Good and Thomas). */
INLINE void dft_coprime(Lane lane, Point *u, int a, int b)
{
    Point v[4][7];
    UNROLLED (j, b, 7) {
        Point t[13];
        UNROLLED (i, a, 4)
            t[i] = u[(i * b + j * a) % (a * b)];
        if (a == 2)
            dft2(lane, t);
        else if (a == 3)
            dft_odd(lane, t, 3, 1);
        else
            dft4(lane, t);
        UNROLLED (i, a, 4)
            v[i][j] = t[i];
    }
    /* Radix 3 leaves size 3.8, for which the bounds of radix 5 at size 3 still hold. */
    UNROLLED (i, a, 4)
        dft_odd(lane, v[i], b, a);
    UNROLLED (k, a * b, MAX_RADIX)
        u[k] = v[k % a][k % b];
}

INLINE void dft(Lane lane, Point *u, int radix)
{
    if (IS_RADIX(2))
        dft2(lane, u);
    else if (IS_RADIX(3))
        dft_odd(lane, u, 3, 1);
    else if (IS_RADIX(4))
        dft4(lane, u);
    else if (IS_RADIX(5))
        dft_odd(lane, u, 5, 1);
    else if (IS_RADIX(6))
        dft_coprime(lane, u, 2, 3);
    else if (IS_RADIX(7))
        dft_odd(lane, u, 7, 1);
    else if (IS_RADIX(8))
        LANE_DFT(lane, u, 8, prime_dft8(FIELD(lane), pairs), real_dft8(u));
    else if (IS_RADIX(9))
        dft_odd(lane, u, 9, 1);
    else if (IS_RADIX(10))
        dft_coprime(lane, u, 2, 5);
    else if (IS_RADIX(11))
        dft_odd(lane, u, 11, 1);
    else if (IS_RADIX(12))
        dft_coprime(lane, u, 4, 3);
    else if (IS_RADIX(13))
        dft_odd(lane, u, 13, 1);
    else if (IS_RADIX(14))
        dft_coprime(lane, u, 2, 7);
    else if (IS_RADIX(15))
        dft_coprime(lane, u, 3, 5);
    else if (IS_RADIX(16))
        LANE_DFT(lane, u, 16, prime_dft16(FIELD(lane), pairs), real_dft16(u));
}

/* Unscaled. Swapping real and imaginary parts on both sides conjugates the root. */
INLINE void inverse_dft(Lane lane, Point *u, int radix)
{
    UNROLLED (i, radix, MAX_RADIX)
        u[i] = swap_halves(lane, u[i]);
    dft(lane, u, radix);
    UNROLLED (i, radix, MAX_RADIX)
        u[i] = swap_halves(lane, u[i]);
}

/* Multiplies point i of a butterfly by its twiddle, or undoes that. w[0] stands for 1 and is not
 * read. In a prime lane, products are reduced and the outputs of a butterfly are not; `tight` is as
 * for prime_mul. */
INLINE void twiddle(Lane lane, Point *u, const Point *w, int i, bool inverse, bool tight)
{
    u[i] = i == 0    ? mul_one(lane, u[0])
           : inverse ? mul_conjugate(lane, u[i], w[i], tight)
                     : mul(lane, u[i], w[i], tight);
}

/* One step of the transform: the twiddles, then the butterfly. The inverse undoes both. */
INLINE void butterfly(Lane lane, Point *u, const Point *w, int radix, bool inverse, bool tight)
{
    if (inverse)
        inverse_dft(lane, u, radix);
    UNROLLED (i, radix, MAX_RADIX)
        twiddle(lane, u, w, i, inverse, tight);
    if (!inverse)
        dft(lane, u, radix);
}
