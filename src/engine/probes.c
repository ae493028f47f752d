#include "engine/probes.h"

#include "base/background.h"
#include "gpu/gpu.h"
#include "kernel_sources.h"

#include <math.h>
#include <string.h>

#define OPERATIONS_PER_TURN 64
#define GROUPS_PER_UNIT 8

/* Long beside a launch, and short beside a display's watchdog. */
#define LEAST_SECONDS 0.003
#define TIMEOUT_US (10 * G_TIME_SPAN_SECOND)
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

/* A launch that is held up for once must not end the search, so it takes two long ones in a row. */
static uint32_t choose_turns(Timer timer, RateKind kind)
{
    uint32_t turns = 1;
    for (unsigned long_ones = 0; long_ones < 2 && turns < MOST_TURNS && gpu_ok(timer.gpu);) {
        long_ones = time_launch(timer, kind, turns) < LEAST_SECONDS ? 0 : long_ones + 1;
        turns *= long_ones ? 1 : 2;
    }
    return turns;
}

static bool measure_rates(Gpu *gpu, const GpuDevice *device, double *seconds)
{
    const uint32_t threads = MIN(device->portable.group_size, 256);
    const char *options = device->has_fp64 ? "-DHAS_DOUBLES" : "";
    const Timer timer = {
        gpu, gpu_kernel_new(gpu, &(GpuKernelSpec){"rates", probes_source, options, threads, 0}),
        gpu_buffer_new(gpu, sizeof(uint32_t), NULL),
        (size_t)GROUPS_PER_UNIT * device->portable.units * device->portable.family.schedulers / 4};
    uint32_t turns[N_RATES];
    for (RateKind kind = 0; kind < N_RATES; kind++) {
        turns[kind] = choose_turns(timer, kind);
        seconds[kind] = INFINITY;
    }
    const double per_turn = (double)timer.groups * threads * OPERATIONS_PER_TURN;
    for (unsigned trial = 0; trial < TRIALS; trial++)
        for (RateKind kind = 0; kind < N_RATES; kind++)
            seconds[kind] =
                fmin(seconds[kind], time_launch(timer, kind, turns[kind]) / per_turn / turns[kind]);
    return true;
}

static bool try_local_memory(Gpu *gpu, const GpuDevice *device, double *found G_GNUC_UNUSED)
{
    const uint32_t words = device->native.local_bytes / sizeof(uint32_t);
    g_autofree char *options = g_strdup_printf("-DWORDS=%uu", words);
    GpuKernel *kernel =
        gpu_kernel_new(gpu, &(GpuKernelSpec){"local_memory", probes_source, options, 32, 0});
    GpuBuffer *buffer = gpu_buffer_new(gpu, sizeof(uint32_t), NULL);
    uint32_t right = 0;
    gpu_launch(gpu, kernel, 1, GPU_BUFFER(buffer));
    gpu_read(gpu, buffer, &right, sizeof right);
    return right == words;
}

/* It finds up to N_RATES times, each under MOST_SECONDS. */
typedef struct {
    const char *name;
    bool (*run)(Gpu *gpu, const GpuDevice *device, double *seconds);
    size_t count;
} Probe;

#define MOST_SECONDS 1e-5

typedef struct {
    Probe probe;
    const GpuDevice *device;
    double seconds[N_RATES];
    bool has_worked;
} Attempt;

static void run_attempt(Background *background)
{
    Attempt *attempt = background_data(background);
    Gpu *gpu = gpu_open(attempt->device, NULL);
    attempt->has_worked =
        attempt->probe.run(gpu, attempt->device, attempt->seconds) && gpu_finish(gpu, NULL);
    gpu_close(gpu);
}

/* A hung device must be left to the test's watchdog, so this does not wait for ever. */
static bool run_in_time(Probe probe, const GpuDevice *device, double *seconds)
{
    Attempt *attempt = g_new(Attempt, 1);
    *attempt = (Attempt){.probe = probe, .device = device};
    g_autoptr(Background) background = background_start(probe.name, run_attempt, attempt, g_free);
    if (!background_is_done(background, TIMEOUT_US) || !attempt->has_worked)
        return false;
    memcpy(seconds, attempt->seconds, sizeof attempt->seconds);
    return true;
}

static bool load(Probe probe, const char *path, double *seconds)
{
    g_autoptr(GKeyFile) record = g_key_file_new();
    size_t count = 0;
    g_key_file_load_from_file(record, path, G_KEY_FILE_NONE, NULL);
    g_autofree double *stored =
        g_key_file_get_double_list(record, probe.name, "seconds", &count, NULL);
    if (count != N_RATES)
        return false;
    for (size_t i = 0; i < probe.count; i++) {
        if (!(stored[i] > 0 && stored[i] < MOST_SECONDS))
            return false;
        seconds[i] = stored[i];
    }
    return true;
}

/* Only a success is kept. A record that cannot be read or written means running again. */
static bool find(Probe probe, const GpuDevice *device, const char *cache_dir, double *seconds)
{
    g_autofree char *path =
        cache_dir ? gpu_cache_path(cache_dir, probe.name, device, probes_source) : NULL;
    if (path && load(probe, path, seconds))
        return true;
    if (!run_in_time(probe, device, seconds))
        return false;
    g_autoptr(GKeyFile) record = g_key_file_new();
    g_key_file_set_double_list(record, probe.name, "seconds", seconds, N_RATES);
    if (path && g_mkdir_with_parents(cache_dir, 0700) == 0)
        g_key_file_save_to_file(record, path, NULL);
    return true;
}

bool probe_rates(Rates *rates, const GpuDevice *device, const char *cache_dir)
{
    return find((Probe){"rates", measure_rates, N_RATES}, device, cache_dir, rates->seconds);
}

bool probe_local_memory(const GpuDevice *device, const char *cache_dir)
{
    double unused[N_RATES];
    return find((Probe){"local-memory", try_local_memory, 0}, device, cache_dir, unused);
}
