#include "engine/batch_size.h"

#include <glib.h>

#define BATCH_US 400000
#define MAX_GROWTH 8

BatchSize batch_size_new(bool polite)
{
    return (BatchSize){.polite = polite, .batch = 1};
}

void batch_size_note(BatchSize *size, uint32_t count, int64_t start_us)
{
    const double busy_us = (double)MAX(g_get_monotonic_time() - start_us, 1);
    if (size->polite)
        g_usleep(POLITE_PAUSE_US);
    /* A batch that was cut short is mostly overhead, and says little about the speed. */
    if (2 * count < size->batch)
        return;
    size->us_per_iteration = (busy_us + (size->polite ? POLITE_PAUSE_US : 0)) / count;
    size->batch = (uint32_t)CLAMP((size->polite ? POLITE_BATCH_US : BATCH_US) / busy_us * count, 1,
                                  (double)size->batch * MAX_GROWTH);
}
