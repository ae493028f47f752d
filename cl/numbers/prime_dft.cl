/* A prime lane's small transforms. prime.cl explains sizes, which add up in a sum and must not
 * pass 8. Inputs have size 1 unless a size is given, and outputs are tight if the inputs are. */
#if PRIMES

INLINE void prime_dft2(Pair *u)
{
    const Pair a = u[0];
    u[0] = a + u[1];
    u[1] = a - u[1];
}

/* A transform of four, given the sum p and the difference m of inputs 0 and 2. */
INLINE void finish_dft4(Pair *u, int step, Pair p, Pair m, Pair one, Pair three)
{
    u[0] = prime_sum(p, one, three);
    u[step] = prime_sum(m, prime_times_i(one), -prime_times_i(three));
    u[2 * step] = prime_sum(p, -one, -three);
    u[3 * step] = prime_sum(m, -prime_times_i(one), prime_times_i(three));
}

/* Outputs have the sizes of the four inputs together. */
INLINE void prime_dft4(Pair *u, int step)
{
    finish_dft4(u, step, u[0] + u[2 * step], u[0] - u[2 * step], u[step], u[3 * step]);
}

/* Even outputs have size 8, and odd ones 5. Sums take three terms wherever that makes fewer. */
INLINE void prime_dft8(Field f, Pair *u)
{
    Pair even[4];
    finish_dft4(even, 1, u[0] + u[4], u[0] - u[4], u[2], u[6]);
    const Pair ends = u[1] - u[5];
    const Pair s = prime_sum(ends, u[3], -u[7]), d = prime_sum(ends, -u[3], u[7]);
    finish_dft4(u, 2, even[0], even[2], u[1] + u[5], u[3] + u[7]);
    u[1] = prime_scaled_add(f, prime_times_i(s) + d, f->sqrt_half, even[1]);
    u[3] = prime_scaled_add(f, prime_times_i(s) - d, f->sqrt_half, even[3]);
    u[5] = prime_sum(even[1], even[1], -u[1]);
    u[7] = prime_sum(even[3], even[3], -u[3]);
}

/* a * (1 + i), of at most twice the size. */
INLINE Pair turned(Pair a)
{
    return a + prime_times_i(a);
}

/* The first layer leaves size 4. In the second, one input of each butterfly keeps that, and the
 * other three are reduced, most by their twiddles; so outputs have size 7. */
INLINE void prime_dft16(Field f, Pair *u)
{
    Pair v[16];
    UNROLLED (i, 4, 4)
        prime_dft4(u + i, 4);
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
        prime_dft4(v + i, 4);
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
 * first plus `common` and even[k], plus and minus i * odd[k]. */
typedef struct {
    Pair sum[6], difference[6];
    Pair total, common, even[6], odd[6];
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
 * Needs size <= 2. With the common part, even ones have size 4.2 at most, and odd ones 1.2. */
INLINE void find_five_parts(Field f, OddParts *parts, int size)
{
    const Pair total = parts->sum[0] + parts->sum[1];
    const Pair spread = prime_scaled(f, parts->sum[0] - parts->sum[1], f->sqrt5_fourth);
    const Pair sines = (Pair)(prime_odd_root(f, 5, 2).y, -prime_odd_root(f, 5, 1).y);
    const Pair *d = parts->difference;
    const Pair x = prime_mul(f, (Pair)(d[1].x, d[0].x), sines, true);
    const Pair y = prime_mul(f, (Pair)(d[1].y, d[0].y), sines, true);
    parts->total = size > 1 ? prime_reduce(f, total) : total;
    parts->common = -prime_halved(f, total, 2);
    parts->even[0] = spread, parts->even[1] = -spread;
    parts->odd[0] = (Pair)(x.x, y.x), parts->odd[1] = (Pair)(x.y, y.y);
}

/* Any odd radix up to 13, for radix * size <= 16 and size <= 4. */
INLINE void prime_dft_odd(Field f, Pair *u, int radix, int size)
{
    OddParts parts;
    parts.common = 0;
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
        u[k + 1] = prime_sum(u[0] + parts.common, parts.even[k], prime_times_i(parts.odd[k]));
        u[radix - 1 - k] =
            prime_sum(u[0] + parts.common, parts.even[k], -prime_times_i(parts.odd[k]));
    }
    u[0] += parts.total;
}

#endif
