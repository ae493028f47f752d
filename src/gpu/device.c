#include "gpu/opencl.h"

#include <CL/cl_ext.h>
#include <string.h>

#define KIB 1024U

/* Less than this holds no test that needs a GPU. */
#define LEAST_MEMORY_MIB 32U

/* The local memory of one NVIDIA multiprocessor, from the CUDA
 * programming guide. The driver reports 48 KiB, but a static array may take all of this less 1 KiB.
 */
static const struct {
    uint32_t capability, local_kib;
} nvidia_units[] = {
    {70, 96},  {75, 64},  {80, 164},  {86, 100},  {87, 164},
    {89, 100}, {90, 228}, {100, 228}, {120, 100},
};

/* Collects the first failure among the questions put to one device. */
typedef struct {
    cl_device_id id;
    GError *error;
} Query;

static void ask(Query *query, cl_device_info name, size_t size, void *value)
{
    if (!query->error)
        opencl_check(clGetDeviceInfo(query->id, name, size, value, NULL), "clGetDeviceInfo",
                     &query->error);
}

static cl_uint ask_uint(Query *query, cl_device_info name)
{
    cl_uint value = 0;
    ask(query, name, sizeof value, &value);
    return value;
}

static cl_ulong ask_ulong(Query *query, cl_device_info name)
{
    cl_ulong value = 0;
    ask(query, name, sizeof value, &value);
    return value;
}

static char *ask_text(Query *query, cl_device_info name)
{
    char text[16 * KIB] = "";
    ask(query, name, sizeof text - 1, text);
    return g_strstrip(g_utf8_make_valid(text, -1));
}

static char *ask_pci(Query *query, const char *extensions)
{
    cl_device_pci_bus_info_khr pci = {0};
    if (strstr(extensions, "cl_khr_pci_bus_info")) {
        ask(query, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof pci, &pci);
    } else if (strstr(extensions, "cl_amd_device_attribute_query")) {
        /* cl_device_topology_amd: a type, 17 unused bytes, then bus, device and function. */
        unsigned char topology[24] = {0};
        ask(query, CL_DEVICE_TOPOLOGY_AMD, sizeof topology, topology);
        pci = (cl_device_pci_bus_info_khr){0, topology[21], topology[22], topology[23]};
    } else {
        return NULL;
    }
    return g_strdup_printf("%04x:%02x:%02x.%x", pci.pci_domain, pci.pci_bus, pci.pci_device,
                           pci.pci_function);
}

static GpuLimits ask_limits(Query *query)
{
    size_t group_size = 0;
    ask(query, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof group_size, &group_size);
    const uint32_t local_bytes = (uint32_t)ask_ulong(query, CL_DEVICE_LOCAL_MEM_SIZE);
    return (GpuLimits){
        .memory_bytes = ask_ulong(query, CL_DEVICE_GLOBAL_MEM_SIZE),
        .buffer_bytes = ask_ulong(query, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .local_bytes = local_bytes,
        .group_size = (uint32_t)group_size,
        .units = MAX(ask_uint(query, CL_DEVICE_MAX_COMPUTE_UNITS), 1),
        .unit_local_bytes = MAX(local_bytes, 64 * KIB),
        .is_cpu = ask_ulong(query, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU,
    };
}

static void add_nvidia_limits(Query *query, GpuDevice *device)
{
    const uint32_t capability = ask_uint(query, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) * 10 +
                                ask_uint(query, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
    /* From Volta on, a thread that waits cannot starve the others of its warp. */
    if (capability >= 70) {
        device->native.ptx = capability;
        device->native.can_wait = true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(nvidia_units); i++) {
        if (nvidia_units[i].capability != capability)
            continue;
        device->native.unit_local_bytes = nvidia_units[i].local_kib * KIB;
        device->native.local_bytes = device->native.unit_local_bytes - KIB;
        device->portable.unit_local_bytes = device->native.unit_local_bytes;
    }
}

static char *find_problem(Query *query, const GpuDevice *device)
{
    const bool available = ask_uint(query, CL_DEVICE_AVAILABLE);
    const bool has_compiler = ask_uint(query, CL_DEVICE_COMPILER_AVAILABLE);
    if (query->error)
        return g_strdup_printf("its driver does not answer (%s); reinstall the driver",
                               query->error->message);
    if (!available)
        return g_strdup("its driver marks it unavailable; stop the program that has it to itself");
    if (!has_compiler)
        return g_strdup("its driver has no OpenCL compiler; install the full driver");
    if (device->portable.memory_bytes >> 20 < LEAST_MEMORY_MIB)
        return g_strdup_printf("it has too little memory, under %u MiB; give it more in the "
                               "firmware's settings, or use another device",
                               LEAST_MEMORY_MIB);
    return NULL;
}

static GpuDevice *describe_device(cl_device_id id, const char *platform)
{
    Query query = {id, NULL};
    GpuDevice *device = g_new0(GpuDevice, 1);
    g_autofree char *extensions = ask_text(&query, CL_DEVICE_EXTENSIONS);
    device->id = id;
    device->name = ask_text(&query, CL_DEVICE_NAME);
    device->driver = ask_text(&query, CL_DRIVER_VERSION);
    device->platform = g_strdup(platform);
    device->has_fp64 = strstr(extensions, "cl_khr_fp64");
    device->native = device->portable = ask_limits(&query);
    if (!device->portable.is_cpu)
        device->pci = ask_pci(&query, extensions);
    if (strstr(extensions, "cl_nv_device_attribute_query") &&
        strstr(extensions, "cl_nv_compiler_options"))
        add_nvidia_limits(&query, device);
    device->problem = find_problem(&query, device);
    g_clear_error(&query.error);
    return device;
}

static void free_device(void *data)
{
    GpuDevice *device = data;
    g_free(device->name);
    g_free(device->platform);
    g_free(device->driver);
    g_free(device->pci);
    g_free(device->problem);
    g_free(device);
}

static int gpus_first(const void *a, const void *b)
{
    return (*(GpuDevice *const *)a)->portable.is_cpu - (*(GpuDevice *const *)b)->portable.is_cpu;
}

GPtrArray *gpu_list_devices(void)
{
    enum { MOST = 64 };
    GPtrArray *devices = g_ptr_array_new_with_free_func(free_device);
    g_autoptr(GPtrArray) platforms = opencl_list_platforms();
    for (unsigned i = 0; i < platforms->len; i++) {
        g_autofree char *name = opencl_platform_name(platforms->pdata[i]);
        cl_device_id ids[MOST];
        cl_uint n_ids = 0;
        /* A platform that is empty or broken must not hide the others. */
        if (clGetDeviceIDs(platforms->pdata[i], CL_DEVICE_TYPE_ALL, MOST, ids, &n_ids))
            continue;
        for (cl_uint j = 0; j < MIN(n_ids, MOST); j++)
            g_ptr_array_add(devices, describe_device(ids[j], name));
    }
    g_ptr_array_sort(devices, gpus_first);
    for (unsigned i = 0; i < devices->len; i++)
        ((GpuDevice *)devices->pdata[i])->index = i;
    return devices;
}

const GpuDevice *gpu_find_kind(const GPtrArray *devices, bool is_cpu)
{
    const GpuDevice *found = NULL;
    for (unsigned i = 0; i < devices->len; i++) {
        const GpuDevice *device = devices->pdata[i];
        if (device->portable.is_cpu == is_cpu && (!found || (found->problem && !device->problem)))
            found = device;
    }
    return found;
}

static const GpuDevice *find_named(const GPtrArray *devices, const char *text)
{
    guint64 index;
    if (g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT, &index, NULL))
        return index < devices->len ? devices->pdata[index] : NULL;

    /* lspci leaves the domain out, and nvidia-smi pads it to eight digits. */
    g_autofree char *padded =
        g_strconcat(strlen(text) == strlen("65:00.0") ? "0000:" : "", text, NULL);
    const char *address =
        padded + (g_str_has_prefix(padded, "0000") && strlen(padded) == 16 ? 4 : 0);
    for (unsigned i = 0; i < devices->len; i++) {
        const GpuDevice *device = devices->pdata[i];
        if (device->pci && g_ascii_strcasecmp(device->pci, address) == 0)
            return device;
    }
    return NULL;
}

bool gpu_is_found_by_address(const GPtrArray *devices, const GpuDevice *device)
{
    return device->pci && find_named(devices, device->pci) == device;
}

bool gpu_choose_device(const GPtrArray *devices, const char *text, const GpuDevice **device,
                       GError **error)
{
    const GpuDevice *gpu = gpu_find_kind(devices, false);
    if (text ? g_ascii_strcasecmp(text, "cpu") == 0 : !gpu) {
        const GpuDevice *cpu = gpu_find_kind(devices, true);
        *device = cpu && !cpu->problem ? cpu : NULL;
        return true;
    }
    *device = text ? find_named(devices, text) : gpu;
    if (!*device)
        return fail(
            error, LLCL_ERROR_DEVICE,
            "there is no device \"%s\"; give an index or a PCI address from `llcl devices`, "
            "or cpu",
            text);
    if ((*device)->problem)
        return fail(error, LLCL_ERROR_DEVICE,
                    "device %u (%s) cannot be used: %s, or pass --device cpu", (*device)->index,
                    (*device)->name, (*device)->problem);
    return true;
}
