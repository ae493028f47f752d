#include "engine/rates.h"

#include "base/background.h"
#include "engine/lengths.h"
#include "gpu/gpu.h"
#include "kernel_sources.h"

#include <math.h>

#define OPERATIONS_PER_TURN 64
#define GROUPS_PER_UNIT 8

/* Long beside a launch, and short beside a display's watchdog. */
#define LEAST_SECONDS 0.003
#define MOST_SECONDS 1e-5 /* For one operation. No device is so slow, so its record is damaged. */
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

static void measure(Rates *rates, const GpuDevice *device, const char *cache_dir, GError **error)
{
    const uint32_t threads = MIN(device->portable.group_size, 256);
    Timer timer = {.gpu = gpu_open(device, cache_dir),
                   .groups = (size_t)GROUPS_PER_UNIT * device->portable.units};
    timer.kernel =
        gpu_kernel_new(timer.gpu, &(GpuKernelSpec){"rates", rates_source, "", threads, 0});
    timer.unused = gpu_buffer_new(timer.gpu, sizeof(uint32_t), NULL);
    uint32_t turns[N_RATES];
    for (RateKind kind = 0; kind < N_RATES; kind++) {
        turns[kind] = choose_turns(timer, kind);
        rates->seconds[kind] = INFINITY;
    }
    const double per_turn = (double)timer.groups * threads * OPERATIONS_PER_TURN;
    for (unsigned trial = 0; trial < TRIALS; trial++)
        for (RateKind kind = 0; kind < N_RATES; kind++)
            rates->seconds[kind] =
                fmin(rates->seconds[kind],
                     time_launch(timer, kind, turns[kind]) / per_turn / turns[kind]);
    gpu_finish(timer.gpu, error);
    gpu_close(timer.gpu);
}

typedef struct {
    const GpuDevice *device;
    char *cache_dir;
    Rates rates;
    GError *failure;
} Measurement;

static void free_measurement(void *data)
{
    Measurement *measurement = data;
    g_free(measurement->cache_dir);
    g_clear_error(&measurement->failure);
    g_free(measurement);
}

static void run_measurement(Background *background)
{
    Measurement *measurement = background_data(background);
    measure(&measurement->rates, measurement->device, measurement->cache_dir,
            &measurement->failure);
}

/* A hung device must be left to the test's watchdog, so this does not wait for ever. */
static bool measure_in_time(Rates *rates, const GpuDevice *device, const char *cache_dir,
                            GError **error)
{
    Measurement *measurement = g_new(Measurement, 1);
    *measurement = (Measurement){device, .cache_dir = g_strdup(cache_dir)};
    g_autoptr(Background) background =
        background_start("rates", run_measurement, measurement, free_measurement);
    const bool is_done = background_is_done(background, TIMEOUT_US);
    if (!is_done || measurement->failure)
        return fail(error, LLCL_ERROR_DEVICE, "cannot time %s: %s", device->name,
                    is_done ? measurement->failure->message : "it does not answer");
    *rates = measurement->rates;
    return true;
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
    g_autofree double *seconds =
        g_key_file_get_double_list(record, "rates", "seconds", &count, NULL);
    for (size_t kind = 0; kind < N_RATES; kind++) {
        if (count != N_RATES || !(seconds[kind] > 0 && seconds[kind] < MOST_SECONDS))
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
    if (!measure_in_time(rates, device, cache_dir, error))
        return false;
    g_autoptr(GKeyFile) record = g_key_file_new();
    g_key_file_set_double_list(record, "rates", "seconds", rates->seconds, N_RATES);
    if (path)
        g_key_file_save_to_file(record, path, NULL);
    return true;
}

/* The operations of each kind in a squaring, for a word. All else is counted as floats, so many
 * that the sums are an H100's times. */
static double squaring_time(const Rates *rates, NumberType numbers, uint32_t p, uint32_t length)
{
    static const double with_doubles[N_RATES] = {230, 86, 0}, without[N_RATES] = {555, 0, 118};
    double seconds = 0;
    for (RateKind kind = 0; kind < N_RATES; kind++)
        seconds += (numbers.single ? without : with_doubles)[kind] * rates->seconds[kind];
    return seconds *
           MAX(length, length_shortest_safe(&(Plan){ENGINE_FUSED, p, .numbers = numbers}));
}

NumberType rates_choose(const Rates *rates, uint32_t p, uint32_t length)
{
    return squaring_time(rates, NUMBERS_FP64, p, length) <=
                   squaring_time(rates, NUMBERS_NO_FP64, p, length)
               ? NUMBERS_FP64
               : NUMBERS_NO_FP64;
}
