/* Powers that may take long, computed in batches so that the caller stays in control. */
#pragma once

#include "driver/pace.h"
#include "engine/engine.h"

/* Called between batches. Returning false ends the computation with LLCL_ERROR_STOPPED. */
typedef struct {
    bool (*beat)(void *data);
    void *data;
} Pulse;

typedef struct {
    Engine *engine;
    Pulse pulse; /* `beat` may be NULL. */
    Pace pace;
} Calculator;

/* reg = reg^(2^count) */
bool powers_square(Calculator *calculator, unsigned reg, uint32_t count, GError **error);

/* reg = reg^exponent * factor. `spare` is overwritten. */
bool powers_raise_multiply(Calculator *calculator, unsigned reg, uint64_t exponent, unsigned factor,
                           unsigned spare, GError **error);

/* reg = base^(2^count - 1), for count >= 1. `spare` is overwritten. */
bool powers_raise_to_ones(Calculator *calculator, unsigned reg, unsigned base, uint32_t count,
                          unsigned spare, GError **error);
