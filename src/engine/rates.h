/* How fast a device is at each kind of arithmetic, which decides between the number types. */
#pragma once

#include "engine/plan.h"

typedef enum { RATE_FLOAT, RATE_DOUBLE, RATE_MULTIPLY, N_RATES } RateKind;

/* Seconds for a multiply-add, or for the high half of a product of ints, with the device full. */
typedef struct {
    double seconds[N_RATES];
} Rates;

/* For a device that has doubles. The first call times it for about a tenth of a second; the result
 * is kept in `cache_dir`, unless that is NULL. Fails if the device does, or takes over ten seconds.
 */
bool rates_find(Rates *rates, const GpuDevice *device, const char *cache_dir, GError **error);

/* The fused engine's faster number type for M_p at these rates, with at least `length` words. */
NumberType rates_choose(const Rates *rates, uint32_t p, uint32_t length);
