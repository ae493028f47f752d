/* The real lane's small transforms, with the root exp(+2 pi i / radix). Real factors are held back
 * until the multiply-adds of the next layer can apply them. */
#define COS_SIXTEENTH REAL(0.92387953251128675613)
#define TAN_SIXTEENTH REAL(0.41421356237309504880)

/* Cosine and sine of k / radix of a turn, at [(radix - 3) / 2][k - 1]. */
constant Real odd_roots[6][6][2] = {
    {{REAL(-0.50000000000000000000), REAL(0.86602540378443864676)}},
    {{REAL(0.30901699437494742410), REAL(0.95105651629515357212)},
     {REAL(-0.80901699437494742410), REAL(0.58778525229247312917)}},
    {{REAL(0.62348980185873353053), REAL(0.78183148246802980871)},
     {REAL(-0.22252093395631440429), REAL(0.97492791218182360702)},
     {REAL(-0.90096886790241912624), REAL(0.43388373911755812048)}},
    {{REAL(0.76604444311897803520), REAL(0.64278760968653932632)},
     {REAL(0.17364817766693034885), REAL(0.98480775301220805937)},
     {REAL(-0.50000000000000000000), REAL(0.86602540378443864676)},
     {REAL(-0.93969262078590838405), REAL(0.34202014332566873304)}},
    {{REAL(0.84125353283118116886), REAL(0.54064081745559758211)},
     {REAL(0.41541501300188642553), REAL(0.90963199535451837141)},
     {REAL(-0.14231483827328514044), REAL(0.98982144188093273238)},
     {REAL(-0.65486073394528506406), REAL(0.75574957435425828377)},
     {REAL(-0.95949297361449738989), REAL(0.28173255684142969771)}},
    {{REAL(0.88545602565320989590), REAL(0.46472317204376854566)},
     {REAL(0.56806474673115580251), REAL(0.82298386589365639458)},
     {REAL(0.12053668025532305335), REAL(0.99270887409805399280)},
     {REAL(-0.35460488704253562597), REAL(0.93501624268541482344)},
     {REAL(-0.74851074817110109863), REAL(0.66312265824079520238)},
     {REAL(-0.97094181742605202716), REAL(0.23931566428755776715)}},
};

INLINE Point add_scaled(Point a, Point b, Real scale)
{
    return (Point)(fma(b.x, scale, a.x), fma(b.y, scale, a.y));
}

/* a * (1 + i t) */
INLINE Point tilt(Point a, Real t)
{
    return add_scaled(a, real_times_i(a), t);
}

INLINE void real_dft2(Point *u)
{
    const Point a = u[0];
    u[0] = a + u[1];
    u[1] = a - u[1];
}

/* Transforms (u[0], odd * u[step], even * u[2 step], odd * u[3 step]). */
INLINE void real_dft4(Point *u, int step, Real odd, Real even)
{
    const Point p = add_scaled(u[0], u[2 * step], even), m = add_scaled(u[0], u[2 * step], -even);
    const Point q = u[step] + u[3 * step], r = real_times_i(u[step] - u[3 * step]);
    u[0] = add_scaled(p, q, odd);
    u[step] = add_scaled(m, r, odd);
    u[2 * step] = add_scaled(p, q, -odd);
    u[3 * step] = add_scaled(m, r, -odd);
}

INLINE void real_dft8(Point *u)
{
    Point v[8];
    UNROLLED (i, 4, 4) {
        v[2 * i] = u[i] + u[i + 4];
        v[2 * i + 1] = u[i] - u[i + 4];
    }
    v[3] = tilt(v[3], 1);
    v[5] = real_times_i(v[5]);
    v[7] = real_times_i(tilt(v[7], 1));
    real_dft4(v, 2, 1, 1);
    real_dft4(v + 1, 2, SQRT_HALF, 1);
    UNROLLED (i, 8, 8)
        u[i] = v[i];
}

INLINE void real_dft16(Point *u)
{
    Point v[16];
    UNROLLED (i, 4, 4)
        real_dft4(u + i, 4, 1, 1);
    UNROLLED (i, 16, 16)
        v[i] = u[i % 4 * 4 + i / 4];
    v[5] = tilt(v[5], TAN_SIXTEENTH);
    v[6] = tilt(v[6], 1);
    v[7] = real_times_i(tilt(v[7], -TAN_SIXTEENTH));
    v[9] = tilt(v[9], 1);
    v[10] = real_times_i(v[10]);
    v[11] = real_times_i(tilt(v[11], 1));
    v[13] = real_times_i(tilt(v[13], -TAN_SIXTEENTH));
    v[14] = real_times_i(tilt(v[14], 1));
    v[15] = -tilt(v[15], TAN_SIXTEENTH);
    real_dft4(v, 4, 1, 1);
    real_dft4(v + 1, 4, COS_SIXTEENTH, SQRT_HALF);
    real_dft4(v + 2, 4, SQRT_HALF, 1);
    real_dft4(v + 3, 4, COS_SIXTEENTH, SQRT_HALF);
    UNROLLED (i, 16, 16)
        u[i] = v[i];
}

/* The k-th power of the root of an odd radix. */
INLINE Point odd_root(int radix, int k)
{
    k %= radix;
    if (k == 0)
        return (Point)(1, 0);
    constant Real *root = odd_roots[(radix - 3) / 2][(2 * k < radix ? k : radix - k) - 1];
    return (Point)(root[0], 2 * k < radix ? root[1] : -root[1]);
}

/* Any odd radix up to 13, by the symmetry between inputs j and -j and outputs k and -k. */
INLINE void real_dft_odd(Point *u, int radix)
{
    const int pairs = radix / 2;
    const Point first = u[0];
    Point sum[6], difference[6];
    UNROLLED (j, pairs, 6) {
        sum[j] = u[j + 1] + u[radix - 1 - j];
        difference[j] = real_times_i(u[j + 1] - u[radix - 1 - j]);
        u[0] += sum[j];
    }
    UNROLLED (k, pairs, 6) {
        const Real lead = odd_root(radix, k + 1).y;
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
