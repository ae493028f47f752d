#include "engine/rates.h"

#include "gpu/gpu.h"
#include "kernel_sources.h"

#include <math.h>

#define OPERATIONS_PER_TURN 64
#define GROUPS_PER_UNIT 8

/* Long beside a launch, and short beside a display's watchdog. */
#define LEAST_SECONDS 0.003
#define MOST_TURNS (1U << 24)

/* The best of these counts, since the clock may still be rising and others may use the device. */
#define TRIALS 4

typedef struct {
    Gpu *gpu;
    GpuKernel *kernel;
    GpuBuffer *unused;
    size_t groups;
} Timer;

static double time_launch(Timer timer, uint32_t kind, uint32_t turns)
{
    const int32_t factor = -1;
    const int64_t start_us = g_get_monotonic_time();
    gpu_launch(timer.gpu, timer.kernel, timer.groups, GPU_VALUE(kind), GPU_VALUE(turns),
               GPU_VALUE(factor), GPU_BUFFER(timer.unused));
    gpu_finish(timer.gpu, NULL);
    return (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
}

/* A launch that is held up for once must not end the search. */
static uint32_t choose_turns(Timer timer, RateKind kind)
{
    uint32_t turns = 1;
    while (turns < MOST_TURNS && gpu_ok(timer.gpu) &&
           (time_launch(timer, kind, turns) < LEAST_SECONDS ||
            time_launch(timer, kind, turns) < LEAST_SECONDS))
        turns *= 2;
    return turns;
}

static bool measure(Rates *rates, const GpuDevice *device, const char *cache_dir, GError **error)
{
    const uint32_t threads = MIN(device->portable.group_size, 256);
    Timer timer = {.gpu = gpu_open(device, cache_dir),
                   .groups = (size_t)GROUPS_PER_UNIT * device->portable.units};
    timer.kernel = gpu_kernel_new(timer.gpu, &(GpuKernelSpec){"rates", rates_source, "", threads, 0});
    timer.unused = gpu_buffer_new(timer.gpu, sizeof(uint32_t), NULL);
    uint32_t turns[N_RATES];
    for (RateKind kind = 0; kind < N_RATES; kind++) {
        turns[kind] = choose_turns(timer, kind);
        rates->seconds[kind] = INFINITY;
    }
    const double per_turn = (double)timer.groups * threads * OPERATIONS_PER_TURN;
    for (unsigned trial = 0; trial < TRIALS; trial++)
        for (RateKind kind = 0; kind < N_RATES; kind++)
            rates->seconds[kind] = fmin(rates->seconds[kind],
                                        time_launch(timer, kind, turns[kind]) / per_turn / turns[kind]);
    const bool measured = gpu_finish(timer.gpu, error);
    gpu_close(timer.gpu);
    return measured;
}

static char *record_path(const GpuDevice *device, const char *cache_dir)
{
    g_autofree char *key =
        g_strjoin("\n", device->platform, device->name, device->driver, rates_source, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_strdup_printf("%s/rates-%.16s", cache_dir, hash);
}

static bool load(Rates *rates, const char *path)
{
    g_autoptr(GKeyFile) record = g_key_file_new();
    size_t count = 0;
    g_key_file_load_from_file(record, path, G_KEY_FILE_NONE, NULL);
    g_autofree double *seconds = g_key_file_get_double_list(record, "rates", "seconds", &count, NULL);
    for (size_t kind = 0; kind < N_RATES; kind++) {
        if (count != N_RATES || !(seconds[kind] > 0))
            return false;
        rates->seconds[kind] = seconds[kind];
    }
    return true;
}

/* A record that cannot be read or written only means measuring again. */
bool rates_find(Rates *rates, const GpuDevice *device, const char *cache_dir, GError **error)
{
    g_autofree char *path = cache_dir ? record_path(device, cache_dir) : NULL;
    if (path && load(rates, path))
        return true;
    if (!measure(rates, device, cache_dir, error))
        return false;
    g_autoptr(GKeyFile) record = g_key_file_new();
    g_key_file_set_double_list(record, "rates", "seconds", rates->seconds, N_RATES);
    if (path)
        g_key_file_save_to_file(record, path, NULL);
    return true;
}
