#include "engine/lengths.h"

#include <math.h>

/* Safe bits per word at each power of two from MIN_LENGTH up. */
static const struct {
    double fused, clfft;
} safe_bits[] = {
#include "engine/safe_bits.inc"
};

/* A length is 8 to 15 times a power of two. clFFT's radices 11 and 13 are short of digits. */
static bool has_multiplier(EngineKind engine, uint32_t multiplier)
{
    return engine == ENGINE_FUSED || (multiplier != 11 && multiplier != 13);
}

uint32_t length_at_least(EngineKind engine, uint32_t words)
{
    for (uint32_t unit = MIN_LENGTH / 8; unit * 8 <= MAX_LENGTH; unit *= 2)
        for (uint32_t multiplier = 8; multiplier < 16 && unit * multiplier <= MAX_LENGTH; multiplier++)
            if (unit * multiplier >= words && has_multiplier(engine, multiplier))
                return unit * multiplier;
    return 0;
}

/* Carries are near normal, with a deviation of at most 0.18 sqrt(2 length) 2^bits. Nine deviations
 * must fit 31 bits; this is the tighter limit only for the longest lengths. */
static double carry_safe_bits(uint32_t length)
{
    return 30.97 - log2(9 * 0.18 * sqrt(2.0 * length));
}

uint32_t length_max_exponent(EngineKind engine, uint32_t length)
{
    const double octaves = log2((double)length / MIN_LENGTH);
    const size_t row = (size_t)octaves;
    g_assert(row + 1 < G_N_ELEMENTS(safe_bits));
    const bool fused = engine == ENGINE_FUSED;
    const double below = fused ? safe_bits[row].fused : safe_bits[row].clfft;
    const double above = fused ? safe_bits[row + 1].fused : safe_bits[row + 1].clfft;
    const double bits = below + (above - below) * (octaves - (double)row);
    return (uint32_t)(MIN(bits, carry_safe_bits(length)) * length);
}

bool length_parse(const char *text, uint32_t *length, GError **error)
{
    if (!g_regex_match_simple("^([0-9]+|[0-9]+(\\.[0-9]+)?[KM])\\z", text, G_REGEX_CASELESS, 0))
        return fail(error, LLCL_ERROR_USAGE, "\"%s\" is not a length such as 73728, 72K or 7.5M", text);
    char *unit;
    const double number = g_ascii_strtod(text, &unit);
    const double words = ceil(number * (!*unit ? 1 : g_ascii_toupper(*unit) == 'K' ? 0x1p10 : 0x1p20));
    if (words < 1 || words > MAX_LENGTH)
        return fail(error, LLCL_ERROR_USAGE, "the length %s is not between 1 and %uM words", text,
                    MAX_LENGTH >> 20);
    *length = (uint32_t)words;
    return true;
}

char *length_format(uint32_t length)
{
    return g_strdup_printf("%.9gK", length / 1024.0);
}
