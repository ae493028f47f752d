/* What an engine implements. Backends see values as stored: engine.c takes care of shifts. */
#pragma once

#include "engine/plan.h"
#include "math/mersenne.h"

typedef struct {
    void (*free)(Engine *engine);
    /* Makes register n_registers, and counts it. */
    bool (*add_register)(Engine *engine, GError **error);
    bool (*write)(Engine *engine, unsigned reg, mpz_srcptr value, GError **error);
    bool (*read)(Engine *engine, unsigned reg, mpz_ptr value, GError **error);
    bool (*copy)(Engine *engine, unsigned to, unsigned from, GError **error);
    /* reg = reg^2 + addend * 2^bit, count >= 1 times, with `bit` doubling after each. */
    bool (*square)(Engine *engine, unsigned reg, int addend, uint32_t bit, uint32_t count,
                   GError **error);
    bool (*chain)(Engine *engine, unsigned reg, unsigned factor, const ProductKind *steps,
                  uint32_t count, GError **error);
} EngineOps;

#define ENGINE_MAX_REGISTERS 32

/* The first member of each backend's own struct. */
struct Engine {
    const EngineOps *ops;
    Plan plan;
    unsigned n_registers;
    uint32_t shifts[ENGINE_MAX_REGISTERS];
    double roundoff;
    uint64_t device_bytes;
};
