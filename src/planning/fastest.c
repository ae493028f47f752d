#include "planning/fastest.h"

#include "engine/rates.h"

#include <math.h>

#define TYPICAL_EXPONENT 100000007

/* A card so many times slower would hold a test for months, and add little. */
#define TOO_SLOW 10

typedef struct {
    const GpuDevice *device;
    double time; /* Infinite where it was not measured. */
} Entry;

static double measure(const Hardware *hardware)
{
    Rates rates;
    if (!probe_rates(&rates, hardware->device, hardware->cache_dir))
        return INFINITY;
    const bool has_doubles = hardware->device->has_fp64 && hardware->fp64 != USE_NEVER;
    return MIN(has_doubles ? rates_time(&rates, NUMBERS_FP64, TYPICAL_EXPONENT, 0) : INFINITY,
               hardware->fp64 != USE_ALWAYS
                   ? rates_time(&rates, NUMBERS_NO_FP64, TYPICAL_EXPONENT, 0)
                   : INFINITY);
}

static bool are_alike(const GpuDevice *a, const GpuDevice *b)
{
    return g_str_equal(a->name, b->name) && g_str_equal(a->platform, b->platform) &&
           a->portable.units == b->portable.units;
}

#define ENTRY(entries, i) (&g_array_index(entries, Entry, i))

static GArray *list_entries(const GPtrArray *devices, Hardware hardware)
{
    GArray *entries = g_array_new(false, false, sizeof(Entry));
    bool differ = false;
    for (unsigned i = 0; i < devices->len; i++) {
        const GpuDevice *device = hardware.device = devices->pdata[i];
        if (device->problem || device->portable.is_cpu || !planning_check_settings(&hardware, NULL))
            continue;
        g_array_append_vals(entries, &(Entry){device, INFINITY}, 1);
        differ |= !are_alike(device, ENTRY(entries, 0)->device);
    }
    for (unsigned i = 0; differ && i < entries->len; i++) {
        hardware.device = ENTRY(entries, i)->device;
        ENTRY(entries, i)->time = measure(&hardware);
    }
    return entries;
}

/* Among those at a PCI address, or with NULL among all. */
static const Entry *find_fastest(const GArray *entries, const char *pci)
{
    const Entry *best = NULL;
    for (unsigned i = 0; i < entries->len; i++) {
        const Entry *entry = ENTRY(entries, i);
        if ((!pci || g_strcmp0(entry->device->pci, pci) == 0) &&
            (!best || entry->time < best->time))
            best = entry;
    }
    return best;
}

const GpuDevice *fastest_gpu(const GPtrArray *devices, const Hardware *hardware)
{
    g_autoptr(GArray) entries = list_entries(devices, *hardware);
    return entries->len ? find_fastest(entries, NULL)->device : NULL;
}

GPtrArray *fastest_gpus(const GPtrArray *devices, const Hardware *hardware, NoticeFunction notice)
{
    g_autoptr(GArray) entries = list_entries(devices, *hardware);
    GPtrArray *chosen = g_ptr_array_new();
    for (unsigned i = 0; i < entries->len; i++) {
        const Entry *entry = ENTRY(entries, i), *fastest = find_fastest(entries, NULL);
        const GpuDevice *device = entry->device;
        const Entry *same = device->pci ? find_fastest(entries, device->pci) : entry;
        if (same != entry)
            notify(notice, "leaving out device %u (%s), which is the same card as device %u",
                   device->index, device->name, same->device->index);
        else if (isfinite(entry->time) && entry->time > TOO_SLOW * fastest->time)
            notify(notice,
                   "leaving out device %u (%s), which is about %.0f times slower than device %u; "
                   "list the devices in --device to use it",
                   device->index, device->name, entry->time / fastest->time,
                   fastest->device->index);
        else
            g_ptr_array_add(chosen, (void *)device);
    }
    return chosen;
}
