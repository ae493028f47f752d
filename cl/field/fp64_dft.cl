/* Butterflies: transforms of 2 to 16 points in registers, with the root exp(+2 pi i / radix).
 * Real factors are held back until they can ride in the multiply-adds of the next layer. */
#define MAX_RADIX 16

#define COS_SIXTEENTH 0.92387953251128675613
#define TAN_SIXTEENTH 0.41421356237309504880

/* Cosine and sine of k / radix of a turn, at [(radix - 3) / 2][k - 1]. */
constant double odd_roots[6][6][2] = {
    {{-0.50000000000000000000, 0.86602540378443864676}},
    {{0.30901699437494742410, 0.95105651629515357212},
     {-0.80901699437494742410, 0.58778525229247312917}},
    {{0.62348980185873353053, 0.78183148246802980871},
     {-0.22252093395631440429, 0.97492791218182360702},
     {-0.90096886790241912624, 0.43388373911755812048}},
    {{0.76604444311897803520, 0.64278760968653932632},
     {0.17364817766693034885, 0.98480775301220805937},
     {-0.50000000000000000000, 0.86602540378443864676},
     {-0.93969262078590838405, 0.34202014332566873304}},
    {{0.84125353283118116886, 0.54064081745559758211},
     {0.41541501300188642553, 0.90963199535451837141},
     {-0.14231483827328514044, 0.98982144188093273238},
     {-0.65486073394528506406, 0.75574957435425828377},
     {-0.95949297361449738989, 0.28173255684142969771}},
    {{0.88545602565320989590, 0.46472317204376854566},
     {0.56806474673115580251, 0.82298386589365639458},
     {0.12053668025532305335, 0.99270887409805399280},
     {-0.35460488704253562597, 0.93501624268541482344},
     {-0.74851074817110109863, 0.66312265824079520238},
     {-0.97094181742605202716, 0.23931566428755776715}},
};

INLINE Point add_scaled(Point a, Point b, double scale)
{
    return (Point)(fma(b.x, scale, a.x), fma(b.y, scale, a.y));
}

/* a * (1 + i t) */
INLINE Point tilt(Point a, double t)
{
    return add_scaled(a, times_i(a), t);
}

INLINE void dft2(Point *u)
{
    const Point a = u[0];
    u[0] = a + u[1];
    u[1] = a - u[1];
}

/* Transforms (u[0], odd * u[step], even * u[2 step], odd * u[3 step]). */
INLINE void dft4(Point *u, int step, double odd, double even)
{
    const Point p = add_scaled(u[0], u[2 * step], even), m = add_scaled(u[0], u[2 * step], -even);
    const Point q = u[step] + u[3 * step], r = times_i(u[step] - u[3 * step]);
    u[0] = add_scaled(p, q, odd);
    u[step] = add_scaled(m, r, odd);
    u[2 * step] = add_scaled(p, q, -odd);
    u[3 * step] = add_scaled(m, r, -odd);
}

INLINE void dft8(Point *u)
{
    Point v[8];
    UNROLLED (i, 4, 4) {
        v[2 * i] = u[i] + u[i + 4];
        v[2 * i + 1] = u[i] - u[i + 4];
    }
    v[3] = tilt(v[3], 1);
    v[5] = times_i(v[5]);
    v[7] = times_i(tilt(v[7], 1));
    dft4(v, 2, 1, 1);
    dft4(v + 1, 2, SQRT_HALF, 1);
    UNROLLED (i, 8, 8)
        u[i] = v[i];
}

INLINE void dft16(Point *u)
{
    Point v[16];
    UNROLLED (i, 4, 4)
        dft4(u + i, 4, 1, 1);
    UNROLLED (i, 16, 16)
        v[i] = u[i % 4 * 4 + i / 4];
    v[5] = tilt(v[5], TAN_SIXTEENTH);
    v[6] = tilt(v[6], 1);
    v[7] = times_i(tilt(v[7], -TAN_SIXTEENTH));
    v[9] = tilt(v[9], 1);
    v[10] = times_i(v[10]);
    v[11] = times_i(tilt(v[11], 1));
    v[13] = times_i(tilt(v[13], -TAN_SIXTEENTH));
    v[14] = times_i(tilt(v[14], 1));
    v[15] = -tilt(v[15], TAN_SIXTEENTH);
    dft4(v, 4, 1, 1);
    dft4(v + 1, 4, COS_SIXTEENTH, SQRT_HALF);
    dft4(v + 2, 4, SQRT_HALF, 1);
    dft4(v + 3, 4, COS_SIXTEENTH, SQRT_HALF);
    UNROLLED (i, 16, 16)
        u[i] = v[i];
}

/* The k-th power of the root of an odd radix. */
INLINE Point odd_root(int radix, int k)
{
    k %= radix;
    if (k == 0)
        return (Point)(1, 0);
    constant double *root = odd_roots[(radix - 3) / 2][(2 * k < radix ? k : radix - k) - 1];
    return (Point)(root[0], 2 * k < radix ? root[1] : -root[1]);
}

/* Any odd radix up to 13, by the symmetry between inputs j and -j and outputs k and -k. */
INLINE void dft_odd(Point *u, int radix)
{
    const int pairs = radix / 2;
    const Point first = u[0];
    Point sum[6], difference[6];
    UNROLLED (j, pairs, 6) {
        sum[j] = u[j + 1] + u[radix - 1 - j];
        difference[j] = times_i(u[j + 1] - u[radix - 1 - j]);
        u[0] += sum[j];
    }
    UNROLLED (k, pairs, 6) {
        const double lead = odd_root(radix, k + 1).y;
        Point even = first, odd = difference[0];
        UNROLLED (j, pairs, 6) {
            const Point root = odd_root(radix, (j + 1) * (k + 1));
            even = add_scaled(even, sum[j], root.x);
            if (j > 0 && root.y != 0)
                odd = add_scaled(odd, difference[j], root.y / lead);
        }
        u[k + 1] = add_scaled(even, odd, lead);
        u[radix - 1 - k] = add_scaled(even, odd, -lead);
    }
}

/* Radix a * b for coprime a (2, 3 or 4) and odd b, which needs no twiddles (Good and Thomas). */
INLINE void dft_coprime(Point *u, int a, int b)
{
    Point v[4][7];
    UNROLLED (j, b, 7) {
        Point t[13];
        UNROLLED (i, a, 4)
            t[i] = u[(i * b + j * a) % (a * b)];
        if (a == 2)
            dft2(t);
        else if (a == 3)
            dft_odd(t, 3);
        else
            dft4(t, 1, 1, 1);
        UNROLLED (i, a, 4)
            v[i][j] = t[i];
    }
    UNROLLED (i, a, 4)
        dft_odd(v[i], b);
    UNROLLED (k, a * b, MAX_RADIX)
        u[k] = v[k % a][k % b];
}

/* RADIX_SET has a bit for each radix of the kernel; leaving the others out shortens the build. */
#define IS_RADIX(n) ((RADIX_SET >> (n)&1) && radix == (n))

INLINE void dft(Point *u, int radix)
{
    if (IS_RADIX(2))
        dft2(u);
    else if (IS_RADIX(3))
        dft_odd(u, 3);
    else if (IS_RADIX(4))
        dft4(u, 1, 1, 1);
    else if (IS_RADIX(5))
        dft_odd(u, 5);
    else if (IS_RADIX(6))
        dft_coprime(u, 2, 3);
    else if (IS_RADIX(7))
        dft_odd(u, 7);
    else if (IS_RADIX(8))
        dft8(u);
    else if (IS_RADIX(9))
        dft_odd(u, 9);
    else if (IS_RADIX(10))
        dft_coprime(u, 2, 5);
    else if (IS_RADIX(11))
        dft_odd(u, 11);
    else if (IS_RADIX(12))
        dft_coprime(u, 4, 3);
    else if (IS_RADIX(13))
        dft_odd(u, 13);
    else if (IS_RADIX(14))
        dft_coprime(u, 2, 7);
    else if (IS_RADIX(15))
        dft_coprime(u, 3, 5);
    else if (IS_RADIX(16))
        dft16(u);
}

/* Unscaled. Swapping real and imaginary parts on both sides conjugates the root. */
INLINE void inverse_dft(Point *u, int radix)
{
    UNROLLED (i, radix, MAX_RADIX)
        u[i] = u[i].yx;
    dft(u, radix);
    UNROLLED (i, radix, MAX_RADIX)
        u[i] = u[i].yx;
}

/* One step of the transform: input i is multiplied by w[i], then comes the butterfly. The inverse
 * undoes both. w[0] stands for 1 and is not read. */
INLINE void butterfly(Point *u, const Point *w, int radix, bool inverse)
{
    if (inverse)
        inverse_dft(u, radix);
    UNROLLED (i, radix, MAX_RADIX)
        if (i > 0)
            u[i] = mul(u[i], inverse ? conjugate(w[i]) : w[i]);
    if (!inverse)
        dft(u, radix);
}
