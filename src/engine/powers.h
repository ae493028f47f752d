/* Powers that may take long, computed in batches so that the caller stays in control. */
#pragma once

#include "engine/batch_size.h"
#include "engine/engine.h"

/* Called between batches. Returning false ends the computation with LLCL_ERROR_STOPPED. */
typedef struct {
    bool (*may_go_on)(void *data);
    void *data;
} BatchHook;

typedef struct {
    Engine *engine;
    BatchHook hook; /* Its function may be NULL. */
    BatchSize batch_size;
} BatchedEngine;

/* reg = reg^(2^count) */
bool powers_square(BatchedEngine *batched, unsigned reg, uint32_t count, GError **error);

/* reg = reg^exponent * factor. `spare` is overwritten. */
bool powers_raise_multiply(BatchedEngine *batched, unsigned reg, uint64_t exponent, unsigned factor,
                           unsigned spare, GError **error);

/* reg = base^(2^count - 1), for count >= 1. `spare` is overwritten. */
bool powers_raise_to_ones(BatchedEngine *batched, unsigned reg, unsigned base, uint32_t count,
                          unsigned spare, GError **error);
