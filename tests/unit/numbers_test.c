/* The arithmetic of the type without doubles, at the ends of the ranges that cl/numbers states and
 * against plain references. */
#include "engine/fused_shape.h"
#include "gpu/gpu.h"
#include "kernel_sources.h"
#include "math/roots.h"
#include "numbers_test_source.h"
#include "support.h"

#include <math.h>

/* Every radix divides its points, and its primes are within 3% of their limit. */
#define LENGTH (2 * 720720)
#define CASES 4096

/* The bounds of cl/numbers/prime.cl, as multiples of q. */
#define REDUCED 0.81
#define TIGHT 1.325
#define TWIDDLE 0.53

typedef struct {
    int32_t x, y;
} Pair;

typedef struct {
    Pair u[MAX_RADIX], w[MAX_RADIX];
    int64_t carry;
    int32_t option;
    float roundoff;
} Case;

typedef enum {
    MUL,
    REDUCE,
    SCALE_BY_ROOT,
    HALVE,
    TAG,
    PRODUCT,
    DFT,
    REAL_DFT,
    CARRY,
    WEIGH
} Function;

static Numbers numbers;
static Case in[CASES], out[CASES];

static void apply(uint32_t function)
{
    static Gpu *gpu;
    static GpuKernel *kernel;
    static GpuBuffer *buffer;
    if (!gpu) {
        g_autofree char *constants = numbers_source(&numbers);
        g_autofree char *source = g_strconcat(constants, common_source, numbers_test_source, NULL);
        g_autofree char *options =
            g_strdup_printf("-DPTX=%u -DWORDS=%u -DRUNS=1 -DTILES=1 -DFINE_WEIGHTS=1 -DRIPPLE=1 "
                            "-DWRAPS=2 -DRADIX_SET=0x1fffc",
                            support_device()->native.ptx, LENGTH);
        gpu = gpu_open(support_device(), NULL);
        kernel = gpu_kernel_new(gpu, &(GpuKernelSpec){"apply", source, options, 1, 0});
        buffer = gpu_buffer_new(gpu, sizeof in, NULL);
    }
    gpu_write(gpu, buffer, in, sizeof in);
    gpu_launch(gpu, kernel, CASES, GPU_BUFFER(buffer), GPU_VALUE(function));
    gpu_read(gpu, buffer, out, sizeof out);
    assert_succeeds(gpu_finish, gpu);
}

static const PrimeField *field_of(size_t number)
{
    return &numbers.fields[number % MAX_PRIMES];
}

static int32_t random_sign(void)
{
    return support_random(2) ? 1 : -1;
}

/* Mostly at or next to either end. */
static int32_t within(double bound)
{
    const uint32_t most = (uint32_t)bound, below = support_random(4) ? MIN(most, 1000) : most;
    return random_sign() * (int32_t)(most - support_random(2) * support_random(below));
}

static Pair pair_within(double bound)
{
    return (Pair){within(bound), within(bound)};
}

static Pair tight_value(const PrimeField *field, double size)
{
    const double half = size * REDUCED * field->q;
    const int32_t first = within(half);
    const int32_t second = within(MIN(half, size * TIGHT * field->q - abs(first)));
    return support_random(2) ? (Pair){first, second} : (Pair){second, first};
}

static uint32_t residue(const PrimeField *field, __int128 x)
{
    return (uint32_t)(x % field->q + field->q) % field->q;
}

static Pair times(const PrimeField *field, Pair a, Pair b)
{
    return (Pair){(int32_t)residue(field, (__int128)a.x * b.x - (__int128)a.y * b.y),
                  (int32_t)residue(field, (__int128)a.x * b.y + (__int128)a.y * b.x)};
}

static Pair plus(const PrimeField *field, Pair a, int sign, Pair b)
{
    return (Pair){(int32_t)residue(field, a.x + (int64_t)sign * b.x),
                  (int32_t)residue(field, a.y + (int64_t)sign * b.y)};
}

static Pair divided(const PrimeField *field, Pair a, uint64_t divisor)
{
    return times(field, a, (Pair){(int32_t)prime_field_invert(field, divisor), 0});
}

static Pair montgomery_product(const PrimeField *field, Pair a, Pair b)
{
    return divided(field, times(field, a, b), 1ULL << 32);
}

static Pair root(const PrimeField *field, uint64_t k, uint64_t n)
{
    const FieldNumber w = prime_field_root(field, k, n);
    return (Pair){(int32_t)w.re, (int32_t)w.im};
}

/* `half` and `both` are multiples of q. */
static void assert_pair(const PrimeField *field, Pair found, Pair expected, double half,
                        double both)
{
    g_assert_cmpuint(residue(field, found.x), ==, residue(field, expected.x));
    g_assert_cmpuint(residue(field, found.y), ==, residue(field, expected.y));
    g_assert_cmpfloat(MAX(llabs(found.x), llabs(found.y)), <=, half * field->q);
    g_assert_cmpfloat(llabs(found.x) + llabs(found.y), <=, both * field->q);
}

static void test_primes_reach_the_limit(void)
{
    g_assert_cmpfloat(8 * TIGHT * numbers.fields[0].q, <, 0x1p31);
    g_assert_cmpfloat(8 * TIGHT * numbers.fields[1].q, >, 0.96 * 0x1p31);
}

static void test_twiddle_products(void)
{
    for (size_t i = 0; i < CASES; i++) {
        const PrimeField *field = field_of(i);
        const bool tight = support_random(2);
        in[i].option = tight;
        in[i].u[0] = tight ? tight_value(field, 8) : pair_within(8 * REDUCED * field->q);
        in[i].w[0] = pair_within((tight ? TWIDDLE : 0.5) * field->q);
    }
    apply(MUL);
    for (size_t i = 0; i < CASES; i++)
        assert_pair(field_of(i), out[i].u[0],
                    montgomery_product(field_of(i), in[i].u[0], in[i].w[0]), REDUCED, TIGHT);

    for (size_t i = 0; i < CASES; i++) {
        in[i].option = true;
        in[i].u[0] = pair_within(TWIDDLE * field_of(i)->q);
    }
    apply(MUL);
    for (size_t i = 0; i < CASES; i++)
        assert_pair(field_of(i), out[i].u[0],
                    montgomery_product(field_of(i), in[i].u[0], in[i].w[0]), TWIDDLE, TIGHT);
}

static void check_reductions(double bound, double half)
{
    for (size_t i = 0; i < CASES; i++)
        in[i].u[0] = pair_within(MIN(bound * field_of(i)->q, INT32_MAX));
    apply(REDUCE);
    for (size_t i = 0; i < CASES; i++)
        assert_pair(field_of(i), out[i].u[0], in[i].u[0], half, 2 * half);
    apply(SCALE_BY_ROOT);
    for (size_t i = 0; i < CASES; i++) {
        const Pair factor = {root(field_of(i), 1, 8).x, 0};
        assert_pair(field_of(i), out[i].u[0], times(field_of(i), in[i].u[0], factor), half,
                    2 * half);
    }
}

static void test_reductions(void)
{
    check_reductions(8 * REDUCED, 0.66);
    check_reductions(INFINITY, 0.75);
}

static void test_halving(void)
{
    for (size_t i = 0; i < CASES; i++)
        in[i] = (Case){{pair_within(8 * REDUCED * field_of(i)->q)},
                       .option = 1 + (int)support_random(3)};
    apply(HALVE);
    for (size_t i = 0; i < CASES; i++) {
        const double half = 1.001 + (8 * REDUCED - 1) / (1 << in[i].option);
        assert_pair(field_of(i), out[i].u[0], divided(field_of(i), in[i].u[0], 1U << in[i].option),
                    half, 2 * half);
    }
}

static void test_tags(void)
{
    for (size_t i = 0; i < CASES; i++)
        in[i] = (Case){{tight_value(field_of(i), i < CASES / 2 ? 0.01 : 8)},
                       .option = (int)support_random(2)};
    apply(TAG);
    for (size_t i = 0; i < CASES; i++) {
        g_assert_cmpint(out[i].u[0].x & 1, ==, in[i].option);
        assert_pair(field_of(i), out[i].u[0], in[i].u[0], i < CASES / 2 ? 1 : 8 * REDUCED,
                    8 * TIGHT);
    }
}

/* Options 0 to 7 square, and 8 to 15 multiply. */
static void test_pair_products(void)
{
    for (size_t i = 0; i < CASES; i++) {
        in[i].option = (int)support_random(16);
        in[i].w[0] = pair_within(TWIDDLE * field_of(i)->q);
        for (size_t j = 0; j < 4; j++)
            in[i].u[j] = tight_value(field_of(i), 8);
    }
    apply(PRODUCT);
    for (size_t i = 0; i < CASES; i++) {
        const PrimeField *field = field_of(i);
        const Pair *u = in[i].u, *other = in[i].option < 8 ? u : u + 2;
        const Pair zeta =
            montgomery_product(field, in[i].w[0], root(field, (uint64_t)in[i].option, 8));
        const Pair differences =
            times(field, plus(field, u[0], -1, u[1]), plus(field, other[0], -1, other[1]));
        const Pair c =
            divided(field, times(field, differences, plus(field, zeta, 1, (Pair){1, 0})), 4);
        for (size_t j = 0; j < 2; j++) {
            const Pair product = plus(field, times(field, u[j], other[j]), -1, c);
            assert_pair(field, out[i].u[j], divided(field, product, 1ULL << 32), 0.62, TIGHT);
        }
    }
}

/* Sums are largest where the inputs differ only by powers of i: all alike, as in a constant
 * spectrum, or turning steadily, or with any signs. */
static void make_butterfly(Case *c, const PrimeField *field)
{
    const uint32_t pattern = support_random(6);
    c->option = 2 + (int)support_random(MAX_RADIX - 1);
    c->u[0] = tight_value(field, 1);
    for (size_t j = 1; j < MAX_RADIX; j++) {
        Pair u = pattern == 5 ? tight_value(field, 1) : c->u[j - 1];
        for (uint32_t turns = pattern < 4 ? pattern : 2 * support_random(2); turns; turns--)
            u = (Pair){-u.y, u.x};
        c->u[j] = u;
    }
}

static void test_prime_butterflies(void)
{
    for (size_t i = 0; i < CASES; i++)
        make_butterfly(&in[i], field_of(i));
    apply(DFT);
    for (size_t i = 0; i < CASES; i++) {
        const PrimeField *field = field_of(i);
        const uint64_t radix = (uint64_t)in[i].option;
        for (uint64_t k = 0; k < radix; k++) {
            const Pair w = root(field, k, radix);
            Pair sum = {0, 0};
            for (size_t j = radix; j-- > 0;)
                sum = plus(field, times(field, sum, w), 1, in[i].u[j]);
            assert_pair(field, out[i].u[k], sum, 8 * REDUCED, 8 * TIGHT);
        }
    }
}

typedef union {
    int32_t bits;
    float value;
} Float;

static void test_real_butterflies(void)
{
    for (size_t i = 0; i < CASES; i++) {
        in[i].option = 2 + (int)(i % (MAX_RADIX - 1));
        for (size_t j = 0; j < MAX_RADIX; j++)
            in[i].u[j] = (Pair){(Float){.value = (float)within(1000)}.bits,
                                (Float){.value = (float)within(1000)}.bits};
    }
    apply(REAL_DFT);
    for (size_t i = 0; i < CASES / 8; i++)
        for (uint64_t k = 0, radix = (uint64_t)in[i].option; k < radix; k++) {
            long double re = -(Float){out[i].u[k].x}.value, im = -(Float){out[i].u[k].y}.value;
            for (uint64_t j = 0; j < radix; j++) {
                const ExactComplex w = root_of_unity(j * k, radix);
                const float x = (Float){in[i].u[j].x}.value, y = (Float){in[i].u[j].y}.value;
                re += x * w.re - y * w.im, im += x * w.im + y * w.re;
            }
            g_assert_cmpfloat((double)hypotl(re, im), <, 0x1p-21 * 1000 * (double)radix);
        }
}

/* Leaves in each lane what an inverse transform would, for a word of this value. The weights are
 * at the ends of their range too, and the lanes' values make up for them. */
static void put_word(Case *c, __int128 value)
{
    int32_t *lanes[] = {&c->u[0].x, &c->u[0].y}, *weights[] = {&c->w[0].x, &c->w[0].y};
    for (size_t l = 0; l < MAX_PRIMES; l++) {
        const PrimeField *field = &numbers.fields[l];
        *weights[l] = within(TWIDDLE * field->q);
        const uint32_t divisor =
            residue(field, (__int128)*weights[l] * (int64_t)(numbers.modulus / field->q));
        const uint32_t x = prime_field_multiply(field, residue(field, value * (1LL << 32)),
                                                prime_field_invert(field, divisor));
        *lanes[l] = prime_field_centre(field, x) + random_sign() * 10 * (int32_t)field->q;
    }
    c->u[1].x = (Float){.value = (float)((long double)value / numbers.modulus)}.bits;
}

/* Values go up to the limit of src/engine/weights.c. Half of them end in a digit at either end of
 * its range. */
static void test_carries(void)
{
    static __int128 values[CASES];
    for (size_t i = 0; i < CASES; i++) {
        const int bits = in[i].option = i % 2 ? 32 : 8 + (int)support_random(25);
        const double limit = MIN(0x1p21 * (double)numbers.modulus, exp2(27 + 2 * bits));
        in[i].carry = (int64_t)(limit / exp2(bits + 31) * within(0x1p31 - 1));
        values[i] = (__int128)(limit / 0x1p31 * within(0x1p31 - 1000)) + support_random(UINT32_MAX);
        if (support_random(2))
            values[i] += (1LL << (bits - 1)) - support_random(2) -
                         ((values[i] + in[i].carry) & ((1LL << bits) - 1));
        put_word(&in[i], values[i]);
    }
    apply(CARRY);
    for (size_t i = 0; i < CASES; i++) {
        const int64_t radix = (int64_t)(1ULL << in[i].option), digit = out[i].u[0].x;
        g_assert_true(digit + (__int128)out[i].carry * radix == values[i] + in[i].carry);
        g_assert_true(digit >= -radix / 2 && digit < radix / 2);
        /* All that the real lane lost was its own rounding. */
        g_assert_cmpfloat(out[i].roundoff, <, 0x1p-4 + 0x1p-20);
    }
}

static void test_damage_shows_as_roundoff(void)
{
    for (size_t i = 0; i < CASES; i++) {
        in[i].option = 32;
        put_word(&in[i], (__int128)within(0x1p30) * support_random(UINT32_MAX));
        *(i % 2 ? &in[i].u[0].x : &in[i].u[0].y) ^= (int32_t)support_random(1U << 20);
    }
    apply(CARRY);
    unsigned seen[2] = {0, 0};
    for (size_t i = 0; i < CASES; i++)
        seen[i % 2] += out[i].roundoff >= 0.42;
    /* A uniform error is that large 16 times in 100. */
    g_assert_cmpfloat(MIN(seen[0], seen[1]), >, 0.12 * CASES / 2);
}

static void test_weighing(void)
{
    for (size_t i = 0; i < CASES; i++) {
        in[i].u[0] = (Pair){i % 8 ? within(INT32_MAX) : INT32_MIN, within(0x1p27)};
        in[i].w[0] = (Pair){within(TWIDDLE * field_of(0)->q), within(TWIDDLE * field_of(1)->q)};
    }
    apply(WEIGH);
    for (size_t i = 0; i < CASES; i++) {
        const int64_t word = (int64_t)in[i].u[0].x + in[i].u[0].y;
        g_assert_cmpfloat_with_epsilon((Float){out[i].u[1].x}.value, (double)word, 512);
        for (size_t l = 0; l < MAX_PRIMES; l++) {
            const PrimeField *field = field_of(l);
            const Pair weight = {l ? in[i].w[0].y : in[i].w[0].x, 0};
            assert_pair(field, (Pair){l ? out[i].u[0].y : out[i].u[0].x, 0},
                        montgomery_product(field, (Pair){(int32_t)residue(field, word), 0}, weight),
                        0.79, TIGHT);
        }
    }
}

int main(int argc, char **argv)
{
    support_init(&argc, &argv);
    numbers = numbers_new(NUMBERS_NO_FP64, LENGTH);
    g_test_add_func("/numbers/primes-reach-the-limit", test_primes_reach_the_limit);
    g_test_add_func("/numbers/twiddle-products", test_twiddle_products);
    g_test_add_func("/numbers/reductions", test_reductions);
    g_test_add_func("/numbers/halving", test_halving);
    g_test_add_func("/numbers/tags", test_tags);
    g_test_add_func("/numbers/pair-products", test_pair_products);
    g_test_add_func("/numbers/prime-butterflies", test_prime_butterflies);
    g_test_add_func("/numbers/real-butterflies", test_real_butterflies);
    g_test_add_func("/numbers/carries", test_carries);
    g_test_add_func("/numbers/damage-shows-as-roundoff", test_damage_shows_as_roundoff);
    g_test_add_func("/numbers/weighing", test_weighing);
    return g_test_run();
}
