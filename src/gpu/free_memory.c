/* OpenCL has no question for free memory, so each vendor is asked in its own way. */
#include "gpu/device.h"
#include "gpu/opencl.h"
#include "os/library.h"
#include "os/resources.h"

#include <CL/cl_ext.h>

/* Through NVIDIA's management library, which comes with the driver. Its calls return 0 on success.
 */
static uint64_t nvidia_free_bytes(const char *pci)
{
    typedef struct {
        unsigned long long total, free, used;
    } Memory;

    void *library = os_library_open(LIBRARY_NVIDIA_MANAGEMENT);
    if (!library)
        return 0;
    int (*start)(void) = os_library_find(library, "nvmlInit_v2");
    int (*find)(const char *, void **) =
        os_library_find(library, "nvmlDeviceGetHandleByPciBusId_v2");
    int (*ask)(void *, Memory *) = os_library_find(library, "nvmlDeviceGetMemoryInfo");
    int (*stop)(void) = os_library_find(library, "nvmlShutdown");
    Memory memory = {0};
    if (start && find && ask && stop && start() == 0) {
        void *handle;
        if (find(pci, &handle) != 0 || ask(handle, &memory) != 0)
            memory.free = 0;
        stop();
    }
    os_library_close(library);
    return memory.free;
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
    return device->pci ? nvidia_free_bytes(device->pci) : 0;
}
