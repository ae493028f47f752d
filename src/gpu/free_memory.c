/* OpenCL has no question for free memory, so each vendor is asked in its own way. */
#include "gpu/opencl.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <unistd.h>

/* Through NVIDIA's management library, which comes with the driver. Its calls return 0 on success.
 */
static uint64_t nvidia_free_bytes(const char *pci)
{
    typedef struct {
        unsigned long long total, free, used;
    } Memory;

    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library)
        return 0;
    int (*start)(void) = dlsym(library, "nvmlInit_v2");
    int (*find)(const char *, void **) = dlsym(library, "nvmlDeviceGetHandleByPciBusId_v2");
    int (*ask)(void *, Memory *) = dlsym(library, "nvmlDeviceGetMemoryInfo");
    int (*stop)(void) = dlsym(library, "nvmlShutdown");
    Memory memory = {0};
    if (start && find && ask && stop && start() == 0) {
        void *handle;
        if (find(pci, &handle) != 0 || ask(handle, &memory) != 0)
            memory.free = 0;
        stop();
    }
    dlclose(library);
    return memory.free;
}

uint64_t gpu_free_bytes(const GpuDevice *device)
{
    if (device->portable.is_cpu)
        return (uint64_t)sysconf(_SC_AVPHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    /* In all, and the largest block. */
    size_t amd_kib[2];
    if (clGetDeviceInfo(device->id, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof amd_kib, amd_kib,
                        NULL) == CL_SUCCESS)
        return amd_kib[0] * 1024;
    return device->pci ? nvidia_free_bytes(device->pci) : 0;
}
