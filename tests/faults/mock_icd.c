/* An OpenCL driver with one GPU that can be asked about but not used. MOCK_GPU says what it is
 * like: "none", "no-fp64", "tiny" or "small". */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <glib.h>
#include <string.h>

static cl_icd_dispatch dispatch;
static struct {
    cl_icd_dispatch *dispatch;
} platform = {&dispatch}, device = {&dispatch};

static gboolean is(const char *kind)
{
    return g_strcmp0(g_getenv("MOCK_GPU"), kind) == 0;
}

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

static cl_int platform_info(cl_platform_id id G_GNUC_UNUSED, cl_platform_info name, size_t room,
                            void *to, size_t *used)
{
    const char *text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                       : name == CL_PLATFORM_VERSION  ? "OpenCL 1.2 "
                                                      : "Mock";
    return answer(text, strlen(text) + 1, room, to, used);
}

static cl_int list_devices(cl_platform_id id G_GNUC_UNUSED, cl_device_type type, cl_uint room,
                           cl_device_id *ids, cl_uint *count)
{
    if (is("none") || !(type & CL_DEVICE_TYPE_GPU))
        return CL_DEVICE_NOT_FOUND;
    if (room)
        ids[0] = (cl_device_id)&device;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_ulong number_for(cl_device_info name)
{
    switch (name) {
    case CL_DEVICE_TYPE:
        return CL_DEVICE_TYPE_GPU;
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return (cl_ulong)(is("tiny") ? 16 : is("small") ? 64 : 24576) << 20;
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return 49152;
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
        return 9;
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV:
        return 0;
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return 128;
    default:
        return 1024;
    }
}

static cl_int device_info(cl_device_id id G_GNUC_UNUSED, cl_device_info name, size_t room, void *to,
                          size_t *used)
{
    static const char extensions[] =
        "cl_khr_fp64 cl_nv_device_attribute_query cl_nv_compiler_options";
    const char *text = name == CL_DEVICE_EXTENSIONS ? (is("no-fp64") ? "" : extensions)
                       : name == CL_DEVICE_NAME || name == CL_DRIVER_VERSION ? "Mock GPU"
                                                                             : NULL;
    const cl_ulong number = number_for(name);
    return text ? answer(text, strlen(text) + 1, room, to, used)
                : answer(&number, MIN(room, sizeof number), room, to, used);
}

static cl_context create_context(const cl_context_properties *properties G_GNUC_UNUSED,
                                 cl_uint count G_GNUC_UNUSED, const cl_device_id *ids G_GNUC_UNUSED,
                                 void (*notify)(const char *, const void *, size_t, void *)
                                     G_GNUC_UNUSED,
                                 void *data G_GNUC_UNUSED, cl_int *status)
{
    *status = CL_DEVICE_NOT_AVAILABLE;
    return NULL;
}

static cl_int list_platforms(cl_uint room, cl_platform_id *ids, cl_uint *count)
{
    dispatch = (cl_icd_dispatch){.clGetPlatformInfo = platform_info,
                                 .clGetDeviceIDs = list_devices,
                                 .clGetDeviceInfo = device_info,
                                 .clCreateContext = create_context};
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
