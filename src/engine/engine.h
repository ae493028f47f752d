/* Registers that hold residues modulo 2^p - 1, and the arithmetic on them. One thread at a time.
 *
 * A register holds its value times 2^shift, so that runs with different shifts work on different
 * bits. Callers see only the plain value and the shift; squaring doubles the shift and multiplying
 * adds them. Every call but a copy returns when its work is done and checked. After a failure, free
 * the engine. */
#pragma once

#include "engine/plan.h"
#include "math/mersenne.h"

/* Round-off from here up fails with LLCL_ERROR_ROUNDOFF. A word rounds to the wrong integer unseen
 * only if its error passes one minus this, which is far out in the tail of the distribution. */
#define ENGINE_ROUNDOFF_LIMIT 0.42

/* Registers start at zero. Compiled kernels are kept in `cache_dir`, unless that is NULL. */
Engine *engine_new(const Plan *plan, unsigned n_registers, const char *cache_dir, GError **error);
void engine_free(Engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Engine, engine_free)

/* Adds registers until there are so many. */
bool engine_reserve(Engine *engine, unsigned n_registers, GError **error);

/* Needs a reduced value and shift < p. */
bool engine_write(Engine *engine, unsigned reg, mpz_srcptr value, uint32_t shift, GError **error);
bool engine_read(Engine *engine, unsigned reg, mpz_ptr value, GError **error);
uint32_t engine_shift(const Engine *engine, unsigned reg);

bool engine_copy(Engine *engine, unsigned to, unsigned from, GError **error);

/* reg = reg^2 + addend, `count` times, for -2 <= addend <= 2. */
bool engine_square(Engine *engine, unsigned reg, int addend, uint32_t count, GError **error);

/* reg = reg * factor; the two may be the same. */
bool engine_multiply(Engine *engine, unsigned reg, unsigned factor, GError **error);

/* For each of the `count` >= 1 steps, squares `reg` or multiplies it by the value that `factor` had
 * at first. Each costs about a squaring. */
bool engine_chain(Engine *engine, unsigned reg, unsigned factor, const ProductKind *steps,
                  uint32_t count, GError **error);

/* The largest round-off of any word since the last call. */
double engine_take_roundoff(Engine *engine);

/* What the engine has allocated on its device. */
uint64_t engine_device_bytes(const Engine *engine);
