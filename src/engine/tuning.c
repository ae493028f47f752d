#include "engine/tuning.h"

#include "base/file.h"
#include "engine/lengths.h"
#include "kernel_sources.h"

#include <string.h>

uint32_t tuning_last_exponent(const Plan *plan)
{
    const uint32_t length = length_shortest_safe(plan);
    return length ? MIN(length_max_exponent(plan, length), MAX_EXPONENT) : plan->p;
}

static char *record_path(const Plan *plan, const char *cache_dir)
{
    const GpuDevice *device = plan->device;
    g_autofree char *key =
        g_strdup_printf("%s\n%s\n%s\n%u %u %u %s\n%s%s", device->platform, device->name,
                        device->driver, plan->limits.ptx, plan->limits.local_bytes,
                        plan->limits.units, plan_arithmetic(plan), common_source, fused_source);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_strdup_printf("%s/tuned-%.16s-%u", cache_dir, hash, tuning_last_exponent(plan));
}

static char *record_of(const Plan *plan)
{
    g_autofree char *shape = shape_describe(&plan->shape), *options = shape_options(&plan->shape);
    return g_strdup_printf("%u words, %s\n%s\n", plan->length, shape, options);
}

void tuning_apply(Plan *plan, const char *cache_dir)
{
    if (plan->engine != ENGINE_FUSED || !cache_dir)
        return;
    g_autofree char *path = record_path(plan, cache_dir), *record = NULL;
    if (!g_file_get_contents(path, &record, NULL, NULL))
        return;
    g_autoptr(GArray) candidates = plan_candidates(plan);
    for (unsigned i = 0; i < candidates->len; i++) {
        const Plan *candidate = &g_array_index(candidates, Plan, i);
        g_autofree char *text = record_of(candidate);
        if (g_str_equal(text, record))
            *plan = *candidate;
    }
}

bool tuning_store(const Plan *plan, const char *cache_dir, GError **error)
{
    if (!file_make_dir(cache_dir, 0700, error))
        return false;
    g_autofree char *path = record_path(plan, cache_dir), *record = record_of(plan);
    g_autoptr(GBytes) bytes = g_bytes_new(record, strlen(record));
    return file_replace(path, bytes, error);
}
