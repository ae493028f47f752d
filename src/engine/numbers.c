#include "engine/numbers.h"

#include "math/roots.h"

#include <math.h>
#include <string.h>

/* The bounds in cl/numbers/prime.cl depend on these. */
#define PRIME_FLOOR (1U << 25)
#define PRIME_LIMIT 202000000U

const char *numbers_name(NumberType type)
{
    static const char *const names[2][MAX_PRIMES + 1] = {{"fp64", "fp64+1p", "fp64+2p"},
                                                         {"fp32", "fp32+1p", "fp32+2p"}};
    return names[type.single][type.primes];
}

unsigned numbers_lanes(NumberType type)
{
    return type.primes + 1U;
}

unsigned numbers_point_bytes(NumberType type)
{
    return type.single ? 8 : 16;
}

unsigned numbers_word_bytes(NumberType type)
{
    return numbers_point_bytes(type) / 2 + 4U * type.primes;
}

unsigned numbers_carry_bytes(NumberType type)
{
    return type.primes ? 8 : 4;
}

/* The largest primes, and returns their product. */
static uint64_t find_primes(NumberType type, uint32_t length, uint32_t primes[MAX_PRIMES])
{
    uint64_t product = 1;
    for (unsigned i = 0; i < type.primes; i++) {
        primes[i] = prime_field_find(length / 2, i ? primes[i - 1] : PRIME_LIMIT);
        product *= primes[i] > PRIME_FLOOR ? primes[i] : 0;
    }
    return product;
}

uint64_t numbers_modulus(NumberType type, uint32_t length)
{
    return find_primes(type, length, (uint32_t[MAX_PRIMES]){0});
}

Numbers numbers_new(NumberType type, uint32_t length)
{
    uint32_t primes[MAX_PRIMES];
    Numbers numbers = {.type = type, .length = length};
    numbers.modulus = find_primes(type, length, primes);
    g_assert(numbers.modulus);
    for (unsigned i = 0; i < type.primes; i++)
        numbers.fields[i] = prime_field_new(primes[i], length / 2);
    return numbers;
}

int32_t numbers_montgomery(const PrimeField *field, uint32_t a)
{
    return prime_field_centre(field, prime_field_multiply(field, a, 1ULL << 32));
}

/* Zero where the field lacks the root, and so the kernels lack the radix. */
static FieldNumber constant_root(const PrimeField *field, unsigned k, unsigned n)
{
    return field->points % n ? (FieldNumber){0} : prime_field_root(field, k, n);
}

static void append_factor(GString *text, const PrimeField *field, uint32_t factor)
{
    const int32_t w = prime_field_centre(field, factor);
    g_string_append_printf(text, "(int2)(%d,%lld),", w, llroundl(0x1p32L * w / field->q));
}

static void append_twiddle(GString *text, const PrimeField *field, FieldNumber w)
{
    g_string_append_printf(text, "(int2)(%d,%d),", numbers_montgomery(field, w.re),
                           numbers_montgomery(field, w.im));
}

/* Mirrors PrimeField in cl/numbers/prime.cl. */
static void append_field(GString *text, const PrimeField *field)
{
    const uint32_t q = field->q, quarter = (q + 1) / 4;
    uint32_t inverse = q;
    while (inverse * q != 1)
        inverse *= 2 - q * inverse;
    g_string_append_printf(text, "{%u,%d,-%u,%d,%lld,", q, (int32_t)-inverse, q,
                           numbers_montgomery(field, quarter), llroundl(0x1p32L / q));
    const uint32_t cosines = constant_root(field, 1, 5).re + q - constant_root(field, 2, 5).re;
    const uint32_t factors[] = {constant_root(field, 1, 8).re, constant_root(field, 1, 3).im,
                                prime_field_multiply(field, cosines, (q + 1) / 2)};
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++)
        append_factor(text, field, factors[i]);
    append_twiddle(text, field, constant_root(field, 1, 16));
    g_string_append(text, "{");
    for (unsigned radix = 3; radix <= 13; radix += 2) {
        g_string_append(text, "{");
        for (unsigned k = 1; k <= 6; k++)
            append_twiddle(text, field, constant_root(field, k, radix));
        g_string_append(text, "},");
    }
    g_string_append(text, "}},");
}

char *numbers_source(const Numbers *numbers)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "#define PRIMES %u\n#define REAL_BITS %d\n#define PRIME_FIELDS {",
                    numbers->type.primes, numbers->type.single ? 32 : 64);
    for (unsigned i = 0; i < numbers->type.primes; i++)
        append_field(text, &numbers->fields[i]);
    return g_string_free(g_string_append(text, "}\n"), false);
}

GArray *numbers_table(const Numbers *numbers)
{
    return g_array_new(false, false, numbers_point_bytes(numbers->type));
}

size_t numbers_put_real(NumberType type, void *to, long double x)
{
    const size_t bytes = numbers_point_bytes(type) / 2;
    memcpy(to, type.single ? (void *)&(float){(float)x} : &(double){(double)x}, bytes);
    return bytes;
}

static ExactComplex real_twiddle(const Numbers *numbers, Twiddle twiddle)
{
    const ExactComplex root = root_of_unity(twiddle.k, twiddle.n);
    const long double weight =
        twiddle.phase ? exp2l((long double)twiddle.phase / numbers->length) : 1;
    const long double size = twiddle.scale != 0 ? weight * twiddle.scale : weight;
    return (ExactComplex){root.re * size - twiddle.less_one, root.im * size};
}

void numbers_append(GArray *table, const Numbers *numbers, unsigned lane, Twiddle twiddle)
{
    uint8_t point[16] = {0};
    if (lane < numbers->type.primes) {
        const PrimeField *field = &numbers->fields[lane];
        const FieldNumber root = prime_field_root(field, twiddle.k, twiddle.n);
        const uint32_t weight = prime_field_weight(field, twiddle.phase);
        const int32_t halves[] = {
            numbers_montgomery(field, prime_field_multiply(field, root.re, weight)),
            numbers_montgomery(field, prime_field_multiply(field, root.im, weight))};
        memcpy(point, halves, sizeof halves);
    } else {
        const ExactComplex value = real_twiddle(numbers, twiddle);
        const size_t half = numbers_put_real(numbers->type, point, value.re);
        numbers_put_real(numbers->type, point + half, value.im);
    }
    g_array_append_vals(table, point, 1);
}

long double numbers_bias(const Numbers *numbers, Twiddle twiddle)
{
    const ExactComplex exact = real_twiddle(numbers, twiddle);
    const long double rounded = numbers->type.single ? hypotl((float)exact.re, (float)exact.im)
                                                     : hypotl((double)exact.re, (double)exact.im);
    return rounded / (twiddle.phase ? hypotl(exact.re, exact.im) : 1) - 1;
}
