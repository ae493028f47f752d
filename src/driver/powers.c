#include "driver/powers.h"

bool powers_square(Calculator *calculator, unsigned reg, uint32_t count, GError **error)
{
    const Pulse pulse = calculator->pulse;
    while (count) {
        if (pulse.beat && !pulse.beat(pulse.data))
            return fail(error, LLCL_ERROR_STOPPED, "stopped");
        const uint32_t batch = MIN(count, calculator->pace.batch);
        const int64_t start_us = g_get_monotonic_time();
        if (!engine_square(calculator->engine, reg, 0, batch, error))
            return false;
        pace_note(&calculator->pace, batch, start_us);
        count -= batch;
    }
    return true;
}

bool powers_raise_multiply(Calculator *calculator, unsigned reg, uint64_t exponent, unsigned factor,
                           unsigned spare, GError **error)
{
    Engine *engine = calculator->engine;
    if (exponent == 0)
        return engine_copy(engine, reg, factor, error);
    if (!engine_copy(engine, spare, reg, error))
        return false;
    /* A run of zero bits is squared in one call. */
    uint32_t owed = 0;
    for (int bit = 62 - __builtin_clzll(exponent); bit >= 0; bit--) {
        owed++;
        if (!(exponent >> bit & 1))
            continue;
        if (!powers_square(calculator, reg, owed, error) ||
            !engine_multiply(engine, reg, spare, error))
            return false;
        owed = 0;
    }
    return powers_square(calculator, reg, owed, error) &&
           engine_multiply(engine, reg, factor, error);
}

/* The exponent's run of ones is doubled, or grown by one, for each bit of its length. */
bool powers_raise_to_ones(Calculator *calculator, unsigned reg, unsigned base, uint32_t count,
                          unsigned spare, GError **error)
{
    Engine *engine = calculator->engine;
    bool done = engine_copy(engine, reg, base, error);
    for (int bit = 30 - __builtin_clz(count); done && bit >= 0; bit--) {
        done = engine_copy(engine, spare, reg, error) &&
               powers_square(calculator, reg, count >> (bit + 1), error) &&
               engine_multiply(engine, reg, spare, error);
        if (done && count >> bit & 1)
            done = powers_square(calculator, reg, 1, error) &&
                   engine_multiply(engine, reg, base, error);
    }
    return done;
}
