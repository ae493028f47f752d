#include "gpu/diagnosis.h"

#include "gpu/opencl.h"
#include "os/gpus.h"

#define add_finding(diagnosis, ...)                                                                \
    g_ptr_array_add((diagnosis)->findings, g_strdup_printf(__VA_ARGS__))

static bool is_listed(const GPtrArray *devices, const char *address)
{
    for (unsigned i = 0; i < devices->len; i++) {
        const GpuDevice *device = devices->pdata[i];
        /* One whose driver gives no address may be any. */
        if (!device->portable.is_cpu && (!device->pci || g_str_equal(device->pci, address)))
            return true;
    }
    return false;
}

static void check_platforms(Diagnosis *diagnosis)
{
    g_autoptr(GPtrArray) platforms = opencl_list_platforms();
    for (unsigned i = 0; i < platforms->len; i++) {
        g_autofree char *name = opencl_platform_name(platforms->pdata[i]);
        cl_uint count = 0;
        const char *remedy = g_ascii_strcasecmp(name, "rusticl") == 0 && !g_getenv("RUSTICL_ENABLE")
                                 ? "set RUSTICL_ENABLE to radeonsi for AMD or iris for Intel"
                                 : "check that its kernel module is loaded";
        if (clGetDeviceIDs(platforms->pdata[i], CL_DEVICE_TYPE_ALL, 0, NULL, &count) || count == 0)
            add_finding(diagnosis, "the driver \"%s\" shows no device; if it should, %s", name,
                        remedy);
    }
}

Diagnosis gpu_diagnose(const GPtrArray *devices)
{
    Diagnosis diagnosis = {g_ptr_array_new_with_free_func(g_free), false};
    diagnosis.has_gpu = os_gpus_check_access(diagnosis.findings);
    const char *empty_registry =
        os_gpus_check_drivers(diagnosis.findings, opencl_vendors_setting());
    diagnosis.has_gpu |= os_gpus_check_bus(diagnosis.findings, is_listed, devices);
    check_platforms(&diagnosis);
    if (empty_registry && devices->len == 0)
        add_finding(&diagnosis,
                    "no OpenCL driver is registered in %s; install the GPU maker's, or "
                    "pocl-opencl-icd for the CPU",
                    empty_registry);
    if (diagnosis.has_gpu && diagnosis.findings->len == 0 && !gpu_find_kind(devices, false))
        add_finding(&diagnosis, "%s",
                    "OpenCL does not show this machine's GPU; install its maker's OpenCL driver");
    return diagnosis;
}

void diagnosis_clear(Diagnosis *diagnosis)
{
    g_ptr_array_unref(diagnosis->findings);
}
