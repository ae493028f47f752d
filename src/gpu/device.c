#include "gpu/device.h"

#include "gpu/opencl.h"
#include "os/gpus.h"

#include <CL/cl_ext.h>
#include <string.h>

#define KIB 1024U

/* Less than this holds no test that needs a GPU. */
#define LEAST_MEMORY_MIB 32U

/* From each maker's guide to its architecture. An RDNA unit is a pair of compute units, as OpenCL
 * counts them. Intel's is an Xe core or subslice, at the narrowest warp. */
const GpuFamily gpu_nvidia = {"NVIDIA", COMPILER_NVIDIA, 32, 4, 512, 255, 8, 0};
const GpuFamily gpu_gcn = {"AMD GCN", COMPILER_AMD, 64, 4, 256, 256, 8, 2};
static const GpuFamily cdna = {"AMD CDNA 2 or later", COMPILER_AMD, 64, 4, 512, 256, 8, 2};
static const GpuFamily rdna = {"AMD RDNA", COMPILER_AMD, 32, 4, 1024, 256, 16, 2};
static const GpuFamily intel = {"Intel", COMPILER_INTEL, 8, 8, 1024, 128, 128, 0};
const GpuFamily gpu_unknown = {"unknown", COMPILER_OTHER, 64, 4, 256, 128, 8, 2};

/* The local memory of one NVIDIA multiprocessor, from the CUDA programming guide. */
static const struct {
    uint32_t capability, local_kib;
} nvidia_units[] = {
    {52, 96},  {61, 96},  {70, 96},   {72, 96},   {80, 164},  {86, 100},  {87, 164},
    {89, 100}, {90, 228}, {100, 228}, {103, 228}, {110, 228}, {120, 100}, {121, 100},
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
    if (strstr(extensions, "cl_khr_pci_bus_info")) {
        cl_device_pci_bus_info_khr pci = {0};
        ask(query, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof pci, &pci);
        return g_strdup_printf("%04x:%02x:%02x.%x", pci.pci_domain, pci.pci_bus, pci.pci_device,
                               pci.pci_function);
    }
    if (!strstr(extensions, "cl_amd_device_attribute_query"))
        return NULL;
    /* cl_device_topology_amd: a type, 17 unused bytes, then bus, device and function. */
    unsigned char topology[24] = {0};
    ask(query, CL_DEVICE_TOPOLOGY_AMD, sizeof topology, topology);
    g_autofree char *place =
        g_strdup_printf("%02x:%02x.%x", topology[21], topology[22], topology[23]);
    return os_gpus_amd_address(place);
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
        .family = gpu_unknown,
    };
}

static void add_nvidia_limits(Query *query, GpuDevice *device)
{
    const uint32_t capability = ask_uint(query, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) * 10 +
                                ask_uint(query, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
    device->portable.family = gpu_nvidia;
    device->portable.may_spill = capability == 90;
    for (size_t i = 0; i < G_N_ELEMENTS(nvidia_units); i++)
        if (nvidia_units[i].capability == capability)
            device->portable.unit_local_bytes = nvidia_units[i].local_kib * KIB;
    device->native = device->portable;
    /* From Volta on, a thread that waits cannot starve the others of its warp. */
    device->native.can_wait = capability >= 70;
    device->native.ptx = capability >= 70 ? capability : 0;
    /* The driver reports 48 KiB, but from Hopper on its compiler may allow a larger array. */
    if (capability >= 90)
        device->native.local_bytes = device->native.unit_local_bytes - 2 * KIB;
}

static void add_amd_limits(Query *query, GpuDevice *device)
{
    const bool is_rdna = ask_uint(query, CL_DEVICE_WAVEFRONT_WIDTH_AMD) == rdna.warp;
    const bool is_cdna = g_regex_match_simple("^gfx9(0a|[45])", device->name, 0, 0);
    device->portable.family = is_rdna ? rdna : is_cdna ? cdna : gpu_gcn;
    device->portable.unit_local_bytes *= is_rdna ? 2 : 1;
    device->native = device->portable;
}

/* The driver counts vector engines. Those with matrix instructions can double their registers. */
static void add_intel_limits(Query *query, GpuDevice *device, const char *extensions)
{
    GpuLimits *limits = &device->portable;
    size_t warps[8] = {0};
    ask(query, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof warps, warps);
    limits->family = intel;
    limits->family.warp = warps[0] == 16 ? 16 : 8;
    if (strstr(extensions, "cl_intel_device_attribute_query"))
        limits->family.schedulers = MAX(ask_uint(query, CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL), 1);
    if (strstr(extensions, "cl_intel_subgroup_matrix_multiply_accumulate")) {
        limits->family.item_registers *= 2;
        limits->unit_local_bytes = 128 * KIB;
    }
    limits->units = MAX(limits->units / limits->family.schedulers, 1);
    /* A group has at most 32 warps where registers are doubled. */
    limits->group_size = MIN(limits->group_size, 32 * limits->family.warp);
    device->native = device->portable;
}

static void add_family(Query *query, GpuDevice *device, const char *extensions)
{
    if (strstr(extensions, "cl_nv_device_attribute_query") &&
        strstr(extensions, "cl_nv_compiler_options"))
        add_nvidia_limits(query, device);
    else if (strstr(extensions, "cl_amd_device_attribute_query"))
        add_amd_limits(query, device);
    else if (strstr(extensions, "cl_intel_required_subgroup_size"))
        add_intel_limits(query, device, extensions);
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

/* PoCL 7's usual way of running work-items miscompiles clFFT's kernels. */
static void avoid_driver_faults(const GpuDevice *device)
{
    if (g_str_equal(device->platform, "Portable Computing Language") &&
        g_ascii_strtoull(device->driver, NULL, 10) >= 7)
        g_setenv("POCL_WORK_GROUP_METHOD", "cbs", false);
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
    if (!device->portable.is_cpu) {
        device->pci = ask_pci(&query, extensions);
        add_family(&query, device, extensions);
    }
    device->problem = find_problem(&query, device);
    g_clear_error(&query.error);
    avoid_driver_faults(device);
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
