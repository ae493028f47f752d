/* The host's side of cl/monitor.cl: decides whether what a device computed can be trusted. */
#pragma once

#include "gpu/gpu.h"

#include <gmp.h>

typedef struct {
    Gpu *gpu;
    GpuBuffer *status;
    uint32_t launches; /* Queued since the last check, of kernels that take `status`. */
    uint32_t streamed; /* Likewise the groups of the stream kernel. */
    GArray *tables;
} Monitor;

void monitor_init(Monitor *monitor, Gpu *gpu);
void monitor_clear(Monitor *monitor);

/* Uploads a table that kernels only read, frees it, and remembers its checksum. */
GpuBuffer *monitor_add_table(Monitor *monitor, GArray *table);

/* Waits for the queued arithmetic and checks its status. Raises *roundoff, also on failure, and
 * adds the ledger's balance to *ledger. */
bool monitor_check(Monitor *monitor, double *roundoff, uint32_t *ledger, GError **error);

/* Checks that the tables are still as they were uploaded. */
bool monitor_check_tables(Monitor *monitor, GError **error);

/* What the ledger holds for a number on its way to or from a register. */
uint32_t monitor_checksum(const mp_limb_t *limbs, size_t count);
