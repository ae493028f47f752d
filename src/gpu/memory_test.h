/* A test of the device memory that is free. */
#pragma once

#include "gpu/device.h"

/* Writes and checks every bit both ways, again and again for `duration_us`, and sets *tested_bytes.
 * Fails with LLCL_ERROR_CORRUPT if anything reads back wrong. */
bool gpu_test_memory(const GpuDevice *device, int64_t duration_us, uint64_t *tested_bytes,
                     GError **error);
