#include "gpu/memory_test.h"

#include "gpu/gpu.h"
#include "kernel_sources.h"

#define BLOCK_BYTES ((size_t)64 << 20)
#define THREADS 64

/* What a context of our own and other programs may still need. */
#define SPARE_BYTES ((uint64_t)768 << 20)

static uint64_t bytes_to_test(const GpuDevice *device)
{
    const uint64_t free_bytes = gpu_free_bytes(device), total = device->portable.memory_bytes;
    /* A CPU's memory is everybody's; and where nothing is known, a small share is a fair guess. */
    if (device->portable.is_cpu)
        return MIN(free_bytes / 4, 16 * BLOCK_BYTES);
    return free_bytes ? MIN(free_bytes - MIN(free_bytes, SPARE_BYTES), total) : total / 8;
}

static void run_pass(Gpu *gpu, GpuKernel *kernel, const GPtrArray *blocks, uint64_t seed,
                     uint64_t invert, const GpuBuffer *errors)
{
    const size_t words = BLOCK_BYTES / sizeof(uint64_t);
    for (unsigned i = 0; i < blocks->len; i++, seed += words) {
        gpu_launch(gpu, kernel, words / THREADS, GPU_BUFFER(blocks->pdata[i]), GPU_VALUE(seed),
                   GPU_VALUE(invert), GPU_BUFFER(errors));
        if (i % 16 == 15)
            gpu_pace(gpu);
    }
}

bool gpu_test_memory(const GpuDevice *device, int64_t duration_us, uint64_t *tested_bytes,
                     GError **error)
{
    const int64_t end_us = g_get_monotonic_time() + duration_us;
    const uint64_t wanted = bytes_to_test(device);
    Gpu *gpu = gpu_open(device, NULL);
    GpuKernel *kernel =
        gpu_kernel_new(gpu, &(GpuKernelSpec){"memory_test", memory_test_source, "", THREADS, 0});
    GpuBuffer *counter = gpu_buffer_new(gpu, sizeof(uint32_t), NULL);
    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    while ((blocks->len + 1) * BLOCK_BYTES <= wanted && gpu_ok(gpu))
        g_ptr_array_add(blocks, gpu_buffer_new(gpu, BLOCK_BYTES, NULL));
    *tested_bytes = blocks->len * BLOCK_BYTES;

    uint32_t errors = 0;
    do {
        const uint64_t seed = (uint64_t)g_random_int() << 32;
        for (uint64_t side = 0; side < 2; side++) {
            run_pass(gpu, kernel, blocks, seed, -side, NULL);
            run_pass(gpu, kernel, blocks, seed, -side, counter);
        }
        gpu_read(gpu, counter, &errors, sizeof errors);
    } while (!errors && gpu_ok(gpu) && g_get_monotonic_time() < end_us);

    const bool ran = gpu_finish(gpu, error);
    gpu_close(gpu);
    return ran && (!errors || fail(error, LLCL_ERROR_CORRUPT, "%u words read back wrong", errors));
}
