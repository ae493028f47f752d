/* The reference engine: GMP on the host. */
#include "engine/backend.h"

typedef struct {
    Engine base;
    mpz_t registers[ENGINE_MAX_REGISTERS];
} GmpEngine;

static mpz_ptr value_of(Engine *engine, unsigned reg)
{
    return ((GmpEngine *)engine)->registers[reg];
}

static void gmp_free(Engine *engine)
{
    for (unsigned reg = 0; reg < engine->n_registers; reg++)
        mpz_clear(value_of(engine, reg));
    g_free(engine);
}

static bool gmp_add_register(Engine *engine, GError **error G_GNUC_UNUSED)
{
    mpz_init(value_of(engine, engine->n_registers++));
    return true;
}

static bool gmp_write(Engine *engine, unsigned reg, mpz_srcptr value, GError **error G_GNUC_UNUSED)
{
    mpz_set(value_of(engine, reg), value);
    return true;
}

static bool gmp_read(Engine *engine, unsigned reg, mpz_ptr value, GError **error G_GNUC_UNUSED)
{
    mpz_set(value, value_of(engine, reg));
    return true;
}

static bool gmp_copy(Engine *engine, unsigned to, unsigned from, GError **error)
{
    return gmp_write(engine, to, value_of(engine, from), error);
}

static bool gmp_square(Engine *engine, unsigned reg, int addend, uint32_t bit, uint32_t count,
                       GError **error G_GNUC_UNUSED)
{
    for (uint32_t i = 0; i < count; i++) {
        mersenne_square_add(value_of(engine, reg), addend, bit, engine->plan.p);
        bit = mersenne_shift_after(bit, 1, engine->plan.p);
    }
    return true;
}

static bool gmp_chain(Engine *engine, unsigned reg, unsigned factor, const ProductKind *steps,
                      uint32_t count, GError **error G_GNUC_UNUSED)
{
    mpz_ptr value = value_of(engine, reg);
    g_auto(Number) kept;
    mpz_init_set(kept, value_of(engine, factor));
    for (uint32_t i = 0; i < count; i++) {
        mpz_mul(value, value, steps[i] == PRODUCT_SQUARE ? value : kept);
        mersenne_reduce(value, engine->plan.p);
    }
    return true;
}

static Engine *gmp_open(const Plan *plan, const char *cache_dir G_GNUC_UNUSED,
                        GError **error G_GNUC_UNUSED)
{
    static const EngineOps ops = {gmp_free, gmp_add_register, gmp_write, gmp_read,
                                  gmp_copy, gmp_square,       gmp_chain};
    GmpEngine *engine = g_new(GmpEngine, 1);
    engine->base = (Engine){.ops = &ops, .plan = *plan};
    return &engine->base;
}

const EngineKind gmp_engine = {"gmp", gmp_open, false, NULL};
