#include "engine/rates.h"

#include "engine/kinds.h"
#include "engine/lengths.h"

/* The operations of each kind in a squaring, for a word. All else is counted as floats, so many
 * that the sums are an H100's times. */
double rates_time(const Rates *rates, NumberType numbers, uint32_t p, uint32_t length)
{
    static const double with_doubles[N_RATES] = {230, 86, 0}, without[N_RATES] = {555, 0, 118};
    double seconds = 0;
    for (RateKind kind = 0; kind < N_RATES; kind++)
        seconds += (numbers.single ? without : with_doubles)[kind] * rates->seconds[kind];
    return seconds *
           MAX(length, length_shortest_safe(&(Plan){&fused_engine, p, .numbers = numbers}));
}

NumberType rates_choose(const Rates *rates, uint32_t p, uint32_t length)
{
    return rates_time(rates, NUMBERS_FP64, p, length) <=
                   rates_time(rates, NUMBERS_NO_FP64, p, length)
               ? NUMBERS_FP64
               : NUMBERS_NO_FP64;
}
