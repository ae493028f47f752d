#include "driver/pace.h"

#include <glib.h>

#define BATCH_US 400000
#define MAX_GROWTH 8

Pace pace_new(bool polite)
{
    return (Pace){.polite = polite, .batch = 1};
}

void pace_note(Pace *pace, uint32_t count, int64_t start_us)
{
    const double busy_us = (double)MAX(g_get_monotonic_time() - start_us, 1);
    if (pace->polite)
        g_usleep(POLITE_PAUSE_US);
    /* A batch that was cut short is mostly overhead, and says little about the speed. */
    if (2 * count < pace->batch)
        return;
    pace->us_per_iteration = (busy_us + (pace->polite ? POLITE_PAUSE_US : 0)) / count;
    pace->batch = (uint32_t)CLAMP((pace->polite ? POLITE_BATCH_US : BATCH_US) / busy_us * count, 1,
                                  (double)pace->batch * MAX_GROWTH);
}
