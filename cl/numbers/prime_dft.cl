/* A prime lane's small transforms. prime.cl explains sizes, which add up in a sum and must not
 * pass 8. Inputs have size 1 unless a size is given, and outputs are tight if the inputs are. */
#if PRIMES

INLINE void prime_dft2(Pair *u)
{
    const Pair a = u[0];
    u[0] = a + u[1];
    u[1] = a - u[1];
}

/* Outputs have the sizes of the four inputs together. If `scales`, u[step] and u[3 step] are
 * multiplied by sqrt(1 / 2), and together count as 1. */
INLINE void prime_dft4(Field f, Pair *u, int step, bool scales)
{
    const Pair p = u[0] + u[2 * step], m = u[0] - u[2 * step];
    Pair q = u[step] + u[3 * step], r = u[step] - u[3 * step];
    if (scales)
        q = prime_scaled(f, q, f->sqrt_half), r = prime_scaled(f, r, f->sqrt_half);
    u[0] = p + q;
    u[step] = m + prime_times_i(r);
    u[2 * step] = p - q;
    u[3 * step] = m - prime_times_i(r);
}

/* a * (1 + i), of at most twice the size. */
INLINE Pair turned(Pair a)
{
    return a + prime_times_i(a);
}

/* Even outputs have size 8, and odd ones 5. */
INLINE void prime_dft8(Field f, Pair *u)
{
    Pair v[8];
    UNROLLED (i, 4, 4) {
        v[2 * i] = u[i] + u[i + 4];
        v[2 * i + 1] = u[i] - u[i + 4];
    }
    v[3] = turned(v[3]);
    v[5] = prime_times_i(v[5]);
    v[7] = prime_times_i(turned(v[7]));
    prime_dft4(f, v, 2, false);
    prime_dft4(f, v + 1, 2, true);
    UNROLLED (i, 8, 8)
        u[i] = v[i];
}

/* The first layer leaves size 4. In the second, one input of each butterfly keeps that, and the
 * other three are reduced, most by their twiddles; so outputs have size 7. */
INLINE void prime_dft16(Field f, Pair *u)
{
    Pair v[16];
    UNROLLED (i, 4, 4)
        prime_dft4(f, u + i, 4, false);
    UNROLLED (i, 16, 16) {
        const int sixteenths = i / 4 * (i % 4);
        const Pair a = u[i % 4 * 4 + i / 4];
        const Pair part = i < 4                 ? a
                          : sixteenths % 4 == 0 ? prime_reduce(f, a)
                          : sixteenths % 4 == 1 ? prime_mul(f, a, f->sixteenth, true)
                          : sixteenths % 4 == 2 ? prime_scaled(f, turned(a), f->sqrt_half)
                                                : prime_mul(f, a, f->sixteenth.yx, true);
        v[i] = sixteenths & 8 ? -part : sixteenths & 4 ? prime_times_i(part) : part;
    }
    UNROLLED (i, 4, 4)
        prime_dft4(f, v + i, 4, false);
    UNROLLED (i, 16, 16)
        u[i] = v[i];
}

/* The k-th power of the root of an odd radix, as a twiddle, for k no multiple of the radix. */
INLINE Pair prime_odd_root(Field f, int radix, int k)
{
    k %= radix;
    const Pair root = f->odd_roots[(radix - 3) / 2][(2 * k < radix ? k : radix - k) - 1];
    return 2 * k < radix ? root : prime_conjugate(root);
}

/* For the next four, sum[j] and difference[j] are those of inputs j + 1 and -(j + 1), of size
 * 2 * size <= 8. Output 0 is the first input plus `total`, and outputs k + 1 and -(k + 1) are the
 * first plus even[k], plus and minus i * odd[k]. */
typedef struct {
    Pair sum[6], difference[6];
    Pair total, even[6], odd[6];
} OddParts;

/* The sum of cosines or sines times `terms`, for output k. Each half is within
 * (radix - 1) * size * 0.81 q * (q / 2) / 2^32 + q / 2 < 0.8 q, so its size is at most 1.2. */
INLINE Pair odd_part(Field f, const Pair *terms, int radix, int k, bool sines)
{
    long2 t = 0;
    Pair plain = 0;
    UNROLLED (j, radix / 2, 6) {
        if ((j + 1) * k % radix == 0) {
            plain = sines ? plain : terms[j];
            continue;
        }
        const Pair root = prime_odd_root(f, radix, (j + 1) * k);
        const int w = sines ? root.y : root.x;
        t = j ? (long2)(mad_wide(terms[j].x, w, t.x), mad_wide(terms[j].y, w, t.y))
              : (long2)(mul_wide(terms[j].x, w), mul_wide(terms[j].y, w));
    }
    return montgomery_pair(f, t) + plain;
}

/* Only at radix 9, where size is 1, does an even part have a plain term, and so size 3.2. */
INLINE void find_parts(Field f, OddParts *parts, int radix, int size)
{
    int total_size = radix * size;
    parts->total = 0;
    UNROLLED (k, radix / 2, 6) {
        const bool reduces = total_size > 8;
        parts->total += reduces ? prime_reduce(f, parts->sum[k]) : parts->sum[k];
        total_size -= reduces ? 2 * size - 1 : 0;
        parts->even[k] = odd_part(f, parts->sum, radix, k + 1, false);
        parts->odd[k] = odd_part(f, parts->difference, radix, k + 1, true);
    }
}

/* The cosine is -1 / 2. The even part has size 2.8 at most, or 1.3 after a reduction. */
INLINE void find_three_parts(Field f, OddParts *parts, int size)
{
    parts->total = size > 2 ? prime_reduce(f, parts->sum[0]) : parts->sum[0];
    parts->even[0] = -prime_halved(f, parts->total, 1);
    parts->odd[0] = prime_scaled(f, parts->difference[0], f->sine_third);
}

/* The cosines are -1 / 4 plus and minus sqrt(5) / 4, and the odd parts are one complex product.
 * Needs size <= 2. Even parts have size 4.2 at most, and odd ones 1.2. */
INLINE void find_five_parts(Field f, OddParts *parts, int size)
{
    const Pair total = parts->sum[0] + parts->sum[1], quarter = prime_halved(f, total, 2);
    const Pair spread = prime_scaled(f, parts->sum[0] - parts->sum[1], f->sqrt5_fourth);
    const Pair sines = (Pair)(prime_odd_root(f, 5, 1).y, prime_odd_root(f, 5, 2).y);
    const Pair *d = parts->difference;
    const Pair x = prime_mul(f, (Pair)(d[0].x, -d[1].x), sines, true);
    const Pair y = prime_mul(f, (Pair)(d[0].y, -d[1].y), sines, true);
    parts->total = size > 1 ? prime_reduce(f, total) : total;
    parts->even[0] = spread - quarter, parts->even[1] = -spread - quarter;
    parts->odd[0] = (Pair)(x.x, y.x), parts->odd[1] = (Pair)(x.y, y.y);
}

/* Any odd radix up to 13, for radix * size <= 16 and size <= 4. */
INLINE void prime_dft_odd(Field f, Pair *u, int radix, int size)
{
    OddParts parts;
    UNROLLED (j, radix / 2, 6) {
        parts.sum[j] = u[j + 1] + u[radix - 1 - j];
        parts.difference[j] = u[j + 1] - u[radix - 1 - j];
    }
    if (radix == 3)
        find_three_parts(f, &parts, size);
    else if (radix == 5 && size <= 2)
        find_five_parts(f, &parts, size);
    else
        find_parts(f, &parts, radix, size);
    UNROLLED (k, radix / 2, 6) {
        u[k + 1] = u[0] + parts.even[k] + prime_times_i(parts.odd[k]);
        u[radix - 1 - k] = u[0] + parts.even[k] - prime_times_i(parts.odd[k]);
    }
    u[0] += parts.total;
}

#endif
