/* Small kernels that find out what a device is like. Each runs once for a device and driver; what
 * it finds is kept in `cache_dir`, unless that is NULL. None waits over ten seconds. */
#pragma once

#include "gpu/device.h"

typedef enum { RATE_FLOAT, RATE_DOUBLE, RATE_MULTIPLY, N_RATES } RateKind;

/* Seconds for a multiply-add, or for the high half of a product of ints, with the device full.
 * Without doubles, theirs means nothing. */
typedef struct {
    double seconds[N_RATES];
} Rates;

/* Takes about a tenth of a second. Returns false if the device fails. */
bool probe_rates(Rates *rates, const GpuDevice *device, const char *cache_dir);

/* Whether a group can have the local memory of the device's native limits. */
bool probe_local_memory(const GpuDevice *device, const char *cache_dir);
