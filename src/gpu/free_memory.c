/* OpenCL has no question for free memory, so each vendor is asked in its own way. */
#include "gpu/device.h"
#include "gpu/nvml.h"
#include "gpu/opencl.h"
#include "os/resources.h"

#include <CL/cl_ext.h>

static void ask_nvidia(void *library, void *card, void *free_bytes)
{
    struct {
        unsigned long long total, free, used;
    } memory;

    int (*ask)(void *, void *) = os_library_find(library, "nvmlDeviceGetMemoryInfo");
    if (ask && ask(card, &memory) == 0)
        *(uint64_t *)free_bytes = memory.free;
}

uint64_t gpu_free_bytes(const GpuDevice *device)
{
    if (device->portable.is_cpu)
        return os_memory_free_bytes();
    /* In all, and the largest block. */
    size_t amd_kib[2];
    if (clGetDeviceInfo(device->id, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof amd_kib, amd_kib,
                        NULL) == CL_SUCCESS)
        return amd_kib[0] * 1024;
    uint64_t free_bytes = 0;
    if (device->pci)
        nvml_ask(device->pci, ask_nvidia, &free_bytes);
    return free_bytes;
}
