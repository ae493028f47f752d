#include "engine/lengths.h"

#include <math.h>

/* Every length, with the bits per word that are safe for each engine and number type, or 0 where
 * that lacks the length.
 *
 * With doubles a length is 8 to 15 times a power of two; clFFT's radices 11 and 13 are short of
 * digits. Without doubles, lengths from 320K up are at most 7% apart. Within that they are those
 * with the cheapest radices and, where few primes fit a length, the largest primes. */
typedef struct {
    uint32_t length;
    double fused, clfft, no_fp64;
} Row;

static const Row rows[] = {
#include "engine/safe_bits.inc"
};

static double safe_bits(const Row *row, const Plan *plan)
{
    return !plan->engine->shapes ? row->clfft : plan->numbers.single ? row->no_fp64 : row->fused;
}

static const Row *find_row(const Plan *plan, uint32_t words)
{
    for (const Row *row = rows; row < rows + G_N_ELEMENTS(rows); row++)
        if (row->length >= words && safe_bits(row, plan) > 0)
            return row;
    return NULL;
}

uint32_t length_at_least(const Plan *plan, uint32_t words)
{
    const Row *row = find_row(plan, words);
    return row ? row->length : 0;
}

/* Carries of doubles are near normal, with a deviation of at most 0.18 sqrt(2 length) 2^bits. Nine
 * deviations must fit 31 bits; this is the tighter limit only for the longest lengths. */
static double carry_safe_bits(uint32_t length)
{
    return 30.97 - log2(9 * 0.18 * sqrt(2.0 * length));
}

/* No length gets anywhere with 24 bits in a double. With primes, a digit must fit an int. */
uint64_t length_capacity(const Plan *plan, uint32_t length)
{
    return (plan->numbers.primes ? 32ULL : 24ULL) * length - 1;
}

uint32_t length_max_exponent(const Plan *plan, uint32_t length)
{
    const double bits = safe_bits(find_row(plan, length), plan);
    const double safe = plan->numbers.primes ? bits : MIN(bits, carry_safe_bits(length));
    return (uint32_t)MIN(safe * length, (double)length_capacity(plan, length));
}

uint32_t length_shortest_safe(const Plan *plan)
{
    uint32_t length = length_at_least(plan, 1);
    while (length && length_max_exponent(plan, length) < plan->p)
        length = length_at_least(plan, length + 1);
    return length;
}

uint32_t length_longest(void)
{
    return rows[G_N_ELEMENTS(rows) - 1].length;
}
