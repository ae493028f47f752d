#include "engine/monitor.h"

#include "engine/engine.h"

#include <string.h>
#include <zlib.h>

#define LEDGER_SLOTS 1024

typedef struct {
    uint32_t roundoff, faults, launches;
    uint32_t ledger[LEDGER_SLOTS];
    uint32_t finished, started;
} Status;

enum { FAULT_OVERFLOW = 0xff, FAULT_STALL = 0xff00 };

typedef struct {
    GpuBuffer *buffer;
    size_t bytes;
    uLong crc;
} Table;

void monitor_init(Monitor *monitor, Gpu *gpu)
{
    *monitor = (Monitor){.gpu = gpu,
                         .status = gpu_buffer_new(gpu, sizeof(Status), NULL),
                         .tables = g_array_new(false, false, sizeof(Table))};
}

void monitor_clear(Monitor *monitor)
{
    g_array_unref(monitor->tables);
}

GpuBuffer *monitor_add_table(Monitor *monitor, GArray *table)
{
    const size_t bytes = (size_t)table->len * g_array_get_element_size(table);
    const Table entry = {gpu_buffer_new(monitor->gpu, bytes, table->data), bytes,
                         crc32_z(0, (const Bytef *)table->data, bytes)};
    g_array_append_val(monitor->tables, entry);
    g_array_unref(table);
    return entry.buffer;
}

bool monitor_check(Monitor *monitor, double *roundoff, uint32_t *ledger, GError **error)
{
    Status status = {0};
    gpu_read(monitor->gpu, monitor->status, &status, sizeof status);
    gpu_fill(monitor->gpu, monitor->status, 0);
    if (!gpu_check_calls(monitor->gpu, error))
        return false;
    for (size_t i = 0; i < LEDGER_SLOTS; i++)
        *ledger += status.ledger[i];
    const uint32_t queued = monitor->launches;
    monitor->launches = monitor->streamed = 0;

    const uint64_t pattern = (uint64_t)status.roundoff << 32;
    double largest;
    memcpy(&largest, &pattern, sizeof largest);
    const bool overflowed = status.faults & FAULT_OVERFLOW || !(largest >= 0 && largest <= 0.5);
    *roundoff = overflowed ? 0.5 : MAX(*roundoff, largest);

    if (status.launches != queued)
        return fail(error, LLCL_ERROR_CORRUPT, "the device reports %u kernel launches of %u",
                    status.launches, queued);
    if (status.faults & FAULT_STALL)
        return fail(error, LLCL_ERROR_CORRUPT, "a work-group waited too long for another");
    if (overflowed)
        return fail(error, LLCL_ERROR_ROUNDOFF, "the transform's values overflowed");
    if (largest >= ENGINE_ROUNDOFF_LIMIT)
        return fail(error, LLCL_ERROR_ROUNDOFF, "round-off reached %.3f", largest);
    return !status.faults || fail(error, LLCL_ERROR_CORRUPT, "a product failed its sum check");
}

bool monitor_check_tables(Monitor *monitor, GError **error)
{
    for (unsigned i = 0; i < monitor->tables->len; i++) {
        const Table *table = &g_array_index(monitor->tables, Table, i);
        g_autofree Bytef *contents = g_malloc0(table->bytes);
        gpu_read(monitor->gpu, table->buffer, contents, table->bytes);
        if (!gpu_check_calls(monitor->gpu, error))
            return false;
        if (crc32_z(0, contents, table->bytes) != table->crc)
            return fail(error, LLCL_ERROR_CORRUPT, "a table changed in device memory");
    }
    return true;
}

uint32_t monitor_checksum(const mp_limb_t *limbs, size_t count)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += (4 * i + 1) * (uint32_t)limbs[i] + (4 * i + 3) * (uint32_t)(limbs[i] >> 32);
    return sum;
}
