/* Finding the drivers. */
#include "gpu/opencl.h"
#include "os/library.h"

#define MOST 64

typedef cl_int (*ListPlatforms)(cl_uint, cl_platform_id *, cl_uint *);

static void add_platforms(GPtrArray *platforms, ListPlatforms list)
{
    cl_platform_id found[MOST];
    cl_uint count = 0;
    if (!list || list(MOST, found, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < MIN(count, MOST); i++)
        if (!g_ptr_array_find(platforms, found[i], NULL))
            g_ptr_array_add(platforms, found[i]);
}

/* Containers often get NVIDIA's library without the file that registers it. Every object of a
 * driver carries its own table of functions (cl_khr_icd), so the loader can use one that it did not
 * load. A user who has chosen the drivers through OCL_ICD_VENDORS gets only those. */
GPtrArray *opencl_list_platforms(void)
{
    GPtrArray *platforms = g_ptr_array_new();
    add_platforms(platforms, clGetPlatformIDs);
    void *nvidia = opencl_vendors_setting() ? NULL : os_library_open(LIBRARY_NVIDIA_OPENCL);
    void *(*find)(const char *) =
        nvidia ? os_library_find(nvidia, "clGetExtensionFunctionAddress") : NULL;
    if (find)
        add_platforms(platforms, (ListPlatforms)find("clIcdGetPlatformIDsKHR"));
    return platforms;
}

const char *opencl_vendors_setting(void)
{
    const char *setting = g_getenv("OCL_ICD_VENDORS");
    return setting && *setting ? setting : NULL;
}

char *opencl_platform_name(cl_platform_id platform)
{
    char name[1024] = "";
    const cl_int status =
        clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    return g_utf8_make_valid(status == CL_SUCCESS ? name : "unknown", -1);
}
