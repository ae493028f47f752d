/* OpenCL's status codes as errors. */
#include "gpu/opencl.h"

#define NAMED(status)                                                                              \
    {                                                                                              \
        status, #status                                                                            \
    }

static const struct {
    cl_int status;
    const char *name;
} names[] = {
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_DEVICE),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_PROGRAM),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_BUFFER_SIZE),
};

bool opencl_check(cl_int status, const char *call, GError **error)
{
    if (status == CL_SUCCESS)
        return true;
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return fail(error, LLCL_ERROR_MEMORY, "the device has too little free memory (%s failed)",
                    call);
    const LlclError code =
        status == CL_BUILD_PROGRAM_FAILURE ? LLCL_ERROR_BUILD : LLCL_ERROR_DEVICE;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i].status == status)
            return fail(error, code, "%s failed with %s", call, names[i].name);
    return fail(error, LLCL_ERROR_DEVICE, "%s failed with status %d", call, status);
}
