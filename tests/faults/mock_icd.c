/* An OpenCL driver with GPUs that answer as real cards do, and compute nothing. MOCK_GPU lists them
 * by their names in `cards`, each with an optional @BUS and then /SLOWNESS, as in "sm_86@5/20". A
 * card takes work only if it has a slowness; the kernel that times it then takes so long. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>
#include <CL/cl_icd.h>
#include <glib.h>
#include <string.h>

#define FP64 "cl_khr_fp64 "
#define NVIDIA FP64 "cl_khr_pci_bus_info cl_nv_device_attribute_query cl_nv_compiler_options"
#define AMD FP64 "cl_amd_device_attribute_query"
#define INTEL                                                                                      \
    "cl_khr_pci_bus_info cl_intel_required_subgroup_size cl_intel_device_attribute_query "         \
    "cl_intel_subgroup_matrix_multiply_accumulate"

typedef struct {
    const char *name, *extensions;
    cl_ulong memory_mib, units, local_kib, group_size;
    cl_ulong model; /* NVIDIA's compute capability, or the narrowest warp of the others. */
} Card;

static const Card cards[] = {
    {"sm_61", NVIDIA, 11264, 28, 48, 1024, 61},     /* GTX 1080 Ti */
    {"sm_75", NVIDIA, 11264, 68, 48, 1024, 75},     /* RTX 2080 Ti */
    {"sm_80", NVIDIA, 40960, 108, 48, 1024, 80},    /* A100 */
    {"sm_86", NVIDIA, 10240, 68, 48, 1024, 86},     /* RTX 3080 */
    {"sm_89", NVIDIA, 24576, 128, 48, 1024, 89},    /* RTX 4090 */
    {"sm_120", NVIDIA, 32768, 170, 48, 1024, 120},  /* RTX 5090 */
    {"gfx803", AMD, 8192, 36, 32, 256, 64},         /* RX 580, on Windows */
    {"gfx906", AMD, 16384, 60, 64, 256, 64},        /* Radeon VII */
    {"gfx90a", AMD, 65536, 104, 64, 256, 64},       /* MI210 */
    {"gfx942", AMD, 196608, 304, 64, 256, 64},      /* MI300X */
    {"gfx1030", AMD, 16384, 40, 64, 256, 32},       /* RX 6900 XT */
    {"gfx1100", AMD, 24576, 48, 64, 256, 32},       /* RX 7900 XTX */
    {"acm-g10", INTEL, 16384, 512, 64, 1024, 8},    /* Arc A770 */
    {"pvc", FP64 INTEL, 49152, 448, 128, 1024, 16}, /* Data Center GPU Max 1100 */
    {"no-fp64", "", 24576, 128, 48, 1024, 0},       {"tiny", NVIDIA, 16, 128, 48, 1024, 90},
    {"small", NVIDIA, 64, 128, 48, 1024, 90},
};

/* Every object of a driver starts with the table of its functions. All that belongs to a device is
 * that device itself. */
typedef struct {
    cl_icd_dispatch *dispatch;
    const Card *card;
    cl_uint bus, slowness, turns;
} Object;

#define MOST_DEVICES 8

static cl_icd_dispatch dispatch;
static Object platform = {.dispatch = &dispatch}, devices[MOST_DEVICES];

#define UNUSED G_GNUC_UNUSED

static cl_int answer(const void *value, size_t size, size_t room, void *to, size_t *used)
{
    if (used)
        *used = size;
    if (to && room < size)
        return CL_INVALID_VALUE;
    if (to)
        memcpy(to, value, size);
    return CL_SUCCESS;
}

static cl_int platform_info(cl_platform_id id UNUSED, cl_platform_info name, size_t room, void *to,
                            size_t *used)
{
    const char *other = g_getenv("MOCK_PLATFORM") ? g_getenv("MOCK_PLATFORM") : "Mock";
    const char *text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                       : name == CL_PLATFORM_VERSION  ? "OpenCL 1.2 "
                                                      : other;
    return answer(text, strlen(text) + 1, room, to, used);
}

static cl_uint number_after(const char *text, char mark, cl_uint otherwise)
{
    const char *place = strchr(text, mark);
    return place ? (cl_uint)g_ascii_strtoull(place + 1, NULL, 10) : otherwise;
}

static cl_int list_devices(cl_platform_id id UNUSED, cl_device_type type, cl_uint room,
                           cl_device_id *ids, cl_uint *count)
{
    g_auto(GStrv) names = g_strsplit(g_getenv("MOCK_GPU") ? g_getenv("MOCK_GPU") : "", " ", 0);
    cl_uint found = 0;
    for (char **name = names; *name && found < MOST_DEVICES && type & CL_DEVICE_TYPE_GPU; name++) {
        g_autofree char *model = g_strndup(*name, strcspn(*name, "@/"));
        for (const Card *card = cards; card < cards + G_N_ELEMENTS(cards); card++) {
            if (!g_str_equal(card->name, model))
                continue;
            devices[found] = (Object){&dispatch, card, number_after(*name, '@', found + 1),
                                      number_after(*name, '/', 0), 0};
            if (found < room)
                ids[found] = (cl_device_id)&devices[found];
            found++;
        }
    }
    if (count)
        *count = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_ulong number_for(const Card *card, cl_device_info name)
{
    switch (name) {
    case CL_DEVICE_TYPE:
        return CL_DEVICE_TYPE_GPU;
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return card->memory_mib << 20;
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return card->local_kib << 10;
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return card->units;
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return card->group_size;
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
        return card->model / 10;
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV:
        return card->model % 10;
    case CL_DEVICE_WAVEFRONT_WIDTH_AMD:
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
        return card->model;
    case CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL:
        return 128 / MAX(card->model, 1);
    default:
        return 1;
    }
}

static cl_int device_info(cl_device_id id, cl_device_info name, size_t room, void *to, size_t *used)
{
    const Object *device = (Object *)id;
    const char *text = name == CL_DEVICE_EXTENSIONS ? device->card->extensions
                       : name == CL_DEVICE_NAME     ? device->card->name
                       : name == CL_DRIVER_VERSION  ? "mock"
                                                    : NULL;
    const unsigned char topology[24] = {[21] = (unsigned char)device->bus};
    const cl_device_pci_bus_info_khr pci = {.pci_bus = device->bus};
    const cl_ulong number = number_for(device->card, name);
    return text                             ? answer(text, strlen(text) + 1, room, to, used)
           : name == CL_DEVICE_TOPOLOGY_AMD ? answer(topology, sizeof topology, room, to, used)
           : name == CL_DEVICE_PCI_BUS_INFO_KHR
               ? answer(&pci, sizeof pci, room, to, used)
               : answer(&number, MIN(room, sizeof number), room, to, used);
}

static void *made(void *owner, cl_int *status)
{
    *status = ((Object *)owner)->slowness ? CL_SUCCESS : CL_DEVICE_NOT_AVAILABLE;
    return *status == CL_SUCCESS ? owner : NULL;
}

static cl_context create_context(const cl_context_properties *properties UNUSED,
                                 cl_uint count UNUSED, const cl_device_id *ids,
                                 void (*notify)(const char *, const void *, size_t, void *) UNUSED,
                                 void *data UNUSED, cl_int *status)
{
    return made(ids[0], status);
}

static cl_command_queue create_queue(cl_context context, cl_device_id id UNUSED,
                                     cl_command_queue_properties properties UNUSED, cl_int *status)
{
    return made(context, status);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags UNUSED, size_t bytes UNUSED,
                            void *contents UNUSED, cl_int *status)
{
    return made(context, status);
}

static cl_program create_program(cl_context context, cl_uint count UNUSED,
                                 const char **sources UNUSED, const size_t *lengths UNUSED,
                                 cl_int *status)
{
    return made(context, status);
}

/* Only the kernel that measures rates runs. */
static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    *status = CL_INVALID_KERNEL_NAME;
    return g_str_equal(name, "rates") ? made(program, status) : NULL;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size UNUSED, const void *value)
{
    if (index == 1)
        ((Object *)kernel)->turns = *(const cl_uint *)value;
    return CL_SUCCESS;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel UNUSED, cl_uint dimensions UNUSED,
                     const size_t *offset UNUSED, const size_t *items, const size_t *threads UNUSED,
                     cl_uint waits UNUSED, const cl_event *events UNUSED, cl_event *event UNUSED)
{
    const Object *device = (Object *)queue;
    g_usleep((gulong)device->turns * device->slowness * items[0] / 10000);
    return CL_SUCCESS;
}

static cl_int mark(cl_command_queue queue UNUSED, cl_uint waits UNUSED,
                   const cl_event *events UNUSED, cl_event *event)
{
    *event = NULL;
    return CL_SUCCESS;
}

/* These stand for calls with any arguments. */
static cl_int succeed(void)
{
    return CL_SUCCESS;
}

static cl_int refuse(void)
{
    return CL_INVALID_OPERATION;
}

#define AS(name, function) .name = (typeof(dispatch.name))(void (*)(void))(function)

static cl_int list_platforms(cl_uint room, cl_platform_id *ids, cl_uint *count)
{
    dispatch = (cl_icd_dispatch){.clGetPlatformInfo = platform_info,
                                 .clGetDeviceIDs = list_devices,
                                 .clGetDeviceInfo = device_info,
                                 .clCreateContext = create_context,
                                 .clCreateCommandQueue = create_queue,
                                 .clCreateBuffer = create_buffer,
                                 .clCreateProgramWithSource = create_program,
                                 .clCreateKernel = create_kernel,
                                 .clSetKernelArg = set_argument,
                                 .clEnqueueNDRangeKernel = launch,
                                 .clEnqueueMarkerWithWaitList = mark,
                                 AS(clGetProgramInfo, refuse),
                                 AS(clBuildProgram, succeed),
                                 AS(clEnqueueFillBuffer, succeed),
                                 AS(clFlush, succeed),
                                 AS(clFinish, succeed),
                                 AS(clReleaseProgram, succeed),
                                 AS(clReleaseKernel, succeed),
                                 AS(clReleaseMemObject, succeed),
                                 AS(clReleaseCommandQueue, succeed),
                                 AS(clReleaseContext, succeed)};
    if (room)
        ids[0] = (cl_platform_id)&platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void *clGetExtensionFunctionAddress(const char *name)
{
    return g_str_equal(name, "clIcdGetPlatformIDsKHR") ? (void *)list_platforms
           : g_str_equal(name, "clGetPlatformInfo")    ? (void *)platform_info
                                                       : NULL;
}
