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

/* A weighted value z carries out at most z / 2^(p / length). The margin leaves room in 32 bits for
 * a digit and an addend. Beyond 2^50 a double is too coarse to show its round-off. */
static uint32_t value_limit(WordLayout layout)
{
    const double bits = MIN(30.97 + (double)layout.p / layout.length, 50);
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
Steps weights_steps(WordLayout layout, RunLayout runs)
{
    Steps steps = {.run_width = fraction(layout, 4),
                   .word_width = ((uint64_t)layout.p << 32) / layout.length,
                   .exponent = layout.p,
                   .value_limit = value_limit(layout)};
    for (uint32_t i = 0; i < runs.runs; i++) {
        const uint32_t first = layout.length / runs.runs * i;
        steps.run_fraction[i] =
            (uint32_t)(fraction(layout, first) >> 32) - (1U << 31) / layout.length;
        for (uint32_t j = 0; j < 4; j++)
            steps.weight[i][j] = plain_weight(layout, first + j);
    }
    return steps;
}

GArray *weights_table(WordLayout layout, RunLayout runs, long double gain)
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

Addend weights_addend(WordLayout layout, int factor, uint32_t bit)
{
    const uint64_t place = (uint64_t)bit * layout.length;
    return (Addend){(uint32_t)(place / layout.p), (uint32_t)(place % layout.p), factor};
}
