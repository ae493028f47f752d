#include "engine/weights.h"

#include <math.h>
#include <string.h>

/* Two ripples then leave under 2^4 of a typical carry, at the longest length. */
#define MIN_WORD_BITS 8

/* Far above rounding error and far below the gap between two weights. */
#define LIFT (1 + 0x1p-40L)

WordLayout weights_choose_layout(uint32_t p, uint32_t length)
{
    const uint32_t multiple = (MIN_WORD_BITS * length - 1) / p + 1;
    return (WordLayout){p * multiple, length};
}

/* One ripple leaves about sqrt(length) / 5 in the second word, however many bits it has. */
unsigned weights_ripple(WordLayout layout)
{
    return layout.p / layout.length >= 15 ? 1 : 2;
}

static long double exact_weight(WordLayout layout, uint64_t word)
{
    return exp2l((long double)word_phase(layout, word) / layout.length);
}

static Weight plain_weight(WordLayout layout, uint64_t word)
{
    const long double weight = exact_weight(layout, word);
    return (Weight){(double)weight, (double)(1 / weight)};
}

/* A weighted double z carries out at most z / 2^(p / length). The margin leaves room in 32 bits for
 * a digit and an addend. With primes, carries have 64 bits and what is left of one after a word
 * must be under 2^27; there the limit is on a word divided by the modulus. Beyond an eighth of its
 * precision, a real number is too coarse to show its round-off. */
static uint32_t value_limit(const Numbers *numbers, WordLayout layout)
{
    const uint32_t least_bits = layout.p / layout.length;
    const double fits = numbers->type.primes ? 27 + 2 * least_bits - log2((double)numbers->modulus)
                                             : 30.97 + (double)layout.p / layout.length;
    const double bits = MIN(fits, numbers->type.single ? 21 : 50);
    const double limit = exp2(bits);
    uint64_t pattern;
    memcpy(&pattern, &limit, sizeof pattern);
    return (uint32_t)(pattern >> 32);
}

/* The fraction of the position of a word, before it is rounded up, in 64 bits. */
static uint64_t fraction(WordLayout layout, uint64_t word)
{
    return (uint64_t)(0x1p64L * (word * layout.p % layout.length) / layout.length);
}

/* Positions are multiples of 1 / length. Taking half of that off makes rounding down find the bit
 * before a word's first, and leaves room for the error of 32-bit fractions. */
Steps weights_steps(const Numbers *numbers, WordLayout layout, RunLayout runs)
{
    Steps steps = {.run_width = fraction(layout, 4),
                   .word_width = ((uint64_t)layout.p << 32) / layout.length,
                   .exponent = layout.p,
                   .value_limit = value_limit(numbers, layout)};
    for (uint32_t i = 0; i < runs.runs; i++) {
        const uint32_t first = layout.length / runs.runs * i;
        steps.run_fraction[i] =
            (uint32_t)(fraction(layout, first) >> 32) - (1U << 31) / layout.length;
        for (uint32_t j = 0; j < 4; j++)
            if (numbers->type.primes)
                steps.wrap_limit[i][j] =
                    (uint32_t)(((uint64_t)word_phase(layout, first + j) << 32) / layout.length);
            else
                steps.weight[i][j] = plain_weight(layout, first + j);
    }
    return steps;
}

size_t weights_steps_bytes(NumberType type)
{
    return type.primes ? offsetof(Steps, wrap_limit[MAX_RUNS]) : sizeof(Steps);
}

GArray *weights_stepped_table(WordLayout layout, RunLayout runs, long double gain)
{
    GArray *table = g_array_new(false, false, sizeof(Weight));
    for (uint64_t run = 0; run < runs.fine_weights; run++) {
        const long double exact = exact_weight(layout, 4 * run);
        const Weight weight = {(double)(exact * LIFT), (double)(1 / (exact * LIFT * LIFT * gain))};
        g_array_append_val(table, weight);
    }
    for (uint64_t run = 0; run < layout.length / 4 / runs.runs; run += runs.fine_weights) {
        const Weight weight = plain_weight(layout, 4 * run);
        g_array_append_val(table, weight);
    }
    return table;
}

/* A word and a phase, aligned. */
static unsigned folded_bytes(NumberType type)
{
    return (numbers_word_bytes(type) + 4 + 15) / 16 * 16;
}

uint32_t weights_tile_bytes(NumberType type, uint32_t runs, uint32_t wraps)
{
    return 2 * 4 * runs * wraps * folded_bytes(type);
}

/* What a weight is multiplied by, in each lane. */
typedef struct {
    long double real;
    uint32_t exact[MAX_PRIMES];
} Scale;

static const Scale no_scale = {1, {1, 1}};

/* Mirrors Weight in cl/numbers/weights_folded.cl. */
static void append_weight(GArray *table, const Numbers *numbers, int64_t phase, Scale scale)
{
    uint8_t entry[32] = {0};
    const long double real = exp2l((long double)phase / numbers->length) * scale.real;
    int32_t rest[MAX_PRIMES + 1];
    for (unsigned i = 0; i < numbers->type.primes; i++) {
        const PrimeField *field = &numbers->fields[i];
        rest[i] = numbers_montgomery(
            field, prime_field_multiply(field, prime_field_weight(field, phase), scale.exact[i]));
    }
    rest[numbers->type.primes] = (int32_t)phase;
    memcpy(entry + numbers_put_real(numbers->type, entry, real), rest,
           numbers_lanes(numbers->type) * sizeof *rest);
    g_array_append_vals(table, entry, 1);
}

/* Digits enter the real lane as fractions, which keeps their squares far from the largest float. */
#define REAL_SCALE 0x1p-32L

/* Undoes the transforms' gain and a prime lane's division by 2^32, and leaves what unweigh needs.
 */
static Scale inverse_scale(const Numbers *numbers, long double gain)
{
    Scale scale = {1 / (REAL_SCALE * REAL_SCALE * gain * numbers->modulus), {0}};
    for (unsigned i = 0; i < numbers->type.primes; i++) {
        const PrimeField *field = &numbers->fields[i];
        const uint64_t divisor = numbers->modulus / field->q * field->points;
        scale.exact[i] =
            prime_field_multiply(field, prime_field_invert(field, divisor), 1ULL << 32);
    }
    return scale;
}

GArray *weights_folded_table(const Numbers *numbers, WordLayout layout, RunLayout runs,
                             long double gain, const GArray *folded)
{
    GArray *table = g_array_new(false, false, folded_bytes(numbers->type));
    const Scale scales[] = {{REAL_SCALE, {1, 1}}, inverse_scale(numbers, gain)};
    for (unsigned inverse = 0; inverse < 2; inverse++)
        for (uint32_t word = 0; word < 4 * runs.runs; word++)
            for (int64_t wraps = 0; wraps < runs.wraps; wraps++) {
                const uint32_t place = layout.length / runs.runs * (word / 4) + word % 4;
                const int64_t phase = word_phase(layout, place) - wraps * layout.length;
                append_weight(table, numbers, inverse ? -phase : phase, scales[inverse]);
            }
    for (uint64_t tile = 0; tile < runs.tiles; tile++) {
        const int64_t phase = word_phase(layout, 4 * tile);
        append_weight(table, numbers, phase, no_scale);
        append_weight(table, numbers, -phase, no_scale);
    }
    for (unsigned row = 0; row < folded->len; row++)
        append_weight(table, numbers, g_array_index(folded, uint32_t, row), no_scale);
    return table;
}

Addend weights_addend(WordLayout layout, int factor, uint32_t bit)
{
    const uint64_t place = (uint64_t)bit * layout.length;
    return (Addend){(uint32_t)(place / layout.p), (uint32_t)(place % layout.p), factor};
}
