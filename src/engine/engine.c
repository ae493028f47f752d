#include "engine/engine.h"

#include "engine/backend.h"

Engine *engine_new(const Plan *plan, unsigned n_registers, const char *cache_dir, GError **error)
{
    if (!plan_check_memory(plan, n_registers, error))
        return NULL;
    g_autoptr(Engine) engine = plan->engine->open(plan, cache_dir, error);
    return engine && engine_reserve(engine, n_registers, error) ? g_steal_pointer(&engine) : NULL;
}

bool engine_reserve(Engine *engine, unsigned n_registers, GError **error)
{
    g_assert(n_registers <= ENGINE_MAX_REGISTERS);
    bool done = plan_check_memory(&engine->plan, n_registers, error);
    while (done && engine->n_registers < n_registers)
        done = engine->ops->add_register(engine, error);
    return done;
}

void engine_free(Engine *engine)
{
    if (engine)
        engine->ops->free(engine);
}

bool engine_write(Engine *engine, unsigned reg, mpz_srcptr value, uint32_t shift, GError **error)
{
    g_assert(reg < engine->n_registers && shift < engine->plan.p);
    g_auto(Number) stored;
    mpz_init(stored);
    if (shift)
        mersenne_rotate(stored, value, shift, engine->plan.p);
    engine->shifts[reg] = shift;
    return engine->ops->write(engine, reg, shift ? stored : value, error);
}

bool engine_read(Engine *engine, unsigned reg, mpz_ptr value, GError **error)
{
    g_assert(reg < engine->n_registers);
    if (!engine->ops->read(engine, reg, value, error))
        return false;
    mersenne_rotate(value, value, engine->plan.p - engine->shifts[reg], engine->plan.p);
    return true;
}

uint32_t engine_shift(const Engine *engine, unsigned reg)
{
    return engine->shifts[reg];
}

bool engine_copy(Engine *engine, unsigned to, unsigned from, GError **error)
{
    g_assert(to < engine->n_registers && from < engine->n_registers);
    engine->shifts[to] = engine->shifts[from];
    return to == from || engine->ops->copy(engine, to, from, error);
}

bool engine_square(Engine *engine, unsigned reg, int addend, uint32_t count, GError **error)
{
    g_assert(reg < engine->n_registers && ABS(addend) <= 2);
    const uint32_t bit = mersenne_shift_after(engine->shifts[reg], 1, engine->plan.p);
    engine->shifts[reg] = mersenne_shift_after(engine->shifts[reg], count, engine->plan.p);
    return count == 0 || engine->ops->square(engine, reg, addend, bit, count, error);
}

bool engine_chain(Engine *engine, unsigned reg, unsigned factor, const ProductKind *steps,
                  uint32_t count, GError **error)
{
    g_assert(reg < engine->n_registers && factor < engine->n_registers && count > 0);
    const uint64_t factor_shift = engine->shifts[factor];
    uint32_t *shift = &engine->shifts[reg];
    for (uint32_t i = 0; i < count; i++)
        *shift = (uint32_t)((*shift + (steps[i] == PRODUCT_SQUARE ? *shift : factor_shift)) %
                            engine->plan.p);
    return engine->ops->chain(engine, reg, factor, steps, count, error);
}

bool engine_multiply(Engine *engine, unsigned reg, unsigned factor, GError **error)
{
    return engine_chain(engine, reg, factor, (ProductKind[]){PRODUCT_MULTIPLY}, 1, error);
}

double engine_take_roundoff(Engine *engine)
{
    const double roundoff = engine->roundoff;
    engine->roundoff = 0;
    return roundoff;
}

uint64_t engine_device_bytes(const Engine *engine)
{
    return engine->device_bytes;
}
