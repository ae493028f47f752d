#include "engine/powers.h"

/* Squares if `steps` is NULL, and otherwise runs them with `factor`. */
static bool run_batches(BatchedEngine *batched, unsigned reg, unsigned factor,
                        const ProductKind *steps, uint32_t count, GError **error)
{
    const BatchHook hook = batched->hook;
    for (uint32_t done = 0, batch; done < count; done += batch) {
        if (hook.may_go_on && !hook.may_go_on(hook.data))
            return fail(error, LLCL_ERROR_STOPPED, "stopped");
        batch = MIN(count - done, batched->batch_size.batch);
        const int64_t start_us = g_get_monotonic_time();
        if (!(steps ? engine_chain(batched->engine, reg, factor, steps + done, batch, error)
                    : engine_square(batched->engine, reg, 0, batch, error)))
            return false;
        batch_size_note(&batched->batch_size, batch, start_us);
    }
    return true;
}

bool powers_square(BatchedEngine *batched, unsigned reg, uint32_t count, GError **error)
{
    return run_batches(batched, reg, reg, NULL, count, error);
}

bool powers_raise_multiply(BatchedEngine *batched, unsigned reg, uint64_t exponent, unsigned factor,
                           unsigned spare, GError **error)
{
    Engine *engine = batched->engine;
    if (exponent == 0)
        return engine_copy(engine, reg, factor, error);
    ProductKind steps[2 * 64];
    uint32_t count = 0;
    for (int bit = 62 - __builtin_clzll(exponent); bit >= 0; bit--) {
        steps[count++] = PRODUCT_SQUARE;
        if (exponent >> bit & 1)
            steps[count++] = PRODUCT_MULTIPLY;
    }
    return engine_copy(engine, spare, reg, error) &&
           run_batches(batched, reg, spare, steps, count, error) &&
           engine_multiply(engine, reg, factor, error);
}

/* The exponent's run of ones is doubled, or grown by one, for each bit of its length. */
bool powers_raise_to_ones(BatchedEngine *batched, unsigned reg, unsigned base, uint32_t count,
                          unsigned spare, GError **error)
{
    Engine *engine = batched->engine;
    bool done = engine_copy(engine, reg, base, error);
    for (int bit = 30 - __builtin_clz(count); done && bit >= 0; bit--) {
        done = engine_copy(engine, spare, reg, error) &&
               powers_square(batched, reg, count >> (bit + 1), error) &&
               engine_multiply(engine, reg, spare, error);
        if (done && count >> bit & 1)
            done =
                powers_square(batched, reg, 1, error) && engine_multiply(engine, reg, base, error);
    }
    return done;
}
