/* Building programs, through a cache on disk.
 *
 * An entry is named by a hash of all that went into the build, and starts with a hash of its
 * binary, since drivers trust a binary blindly. The cache only saves time: an entry that cannot be
 * read or written means a fresh build. */
#include "gpu/device.h"
#include "gpu/opencl.h"
#include "os/terminal.h"

#include <string.h>

#define HASH G_CHECKSUM_SHA256
#define HASH_DIGITS 64

/* Drivers write their warnings to standard error. */
static cl_int build(cl_program program, cl_device_id id, const char *options)
{
    const int saved = os_stderr_mute();
    const cl_int status = clBuildProgram(program, 1, &id, options, NULL, NULL);
    os_stderr_unmute(saved);
    return status;
}

static cl_program load_entry(cl_context context, cl_device_id id, const char *path,
                             const char *options)
{
    g_autofree char *entry = NULL;
    size_t size;
    if (!g_file_get_contents(path, &entry, &size, NULL) || size <= HASH_DIGITS)
        return NULL;
    const unsigned char *binary = (unsigned char *)entry + HASH_DIGITS;
    size -= HASH_DIGITS;
    g_autofree char *hash = g_compute_checksum_for_data(HASH, binary, size);
    if (memcmp(hash, entry, HASH_DIGITS) != 0)
        return NULL;

    cl_int status;
    cl_program program = clCreateProgramWithBinary(context, 1, &id, &size, &binary, NULL, &status);
    if (status != CL_SUCCESS)
        return NULL;
    if (build(program, id, options) == CL_SUCCESS)
        return program;
    clReleaseProgram(program);
    return NULL;
}

static void save_entry(cl_program program, const char *cache_dir, const char *path)
{
    size_t size = 0;
    if (g_mkdir_with_parents(cache_dir, 0700) != 0 ||
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || size == 0)
        return;
    g_autofree char *entry = g_malloc(HASH_DIGITS + size);
    unsigned char *binary = (unsigned char *)entry + HASH_DIGITS;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
        return;
    g_autofree char *hash = g_compute_checksum_for_data(HASH, binary, size);
    memcpy(entry, hash, HASH_DIGITS);
    g_file_set_contents(path, entry, (gssize)(HASH_DIGITS + size), NULL);
}

static void append_log(cl_program program, cl_device_id id, GError *error)
{
    size_t size = 0;
    if (clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size))
        return;
    g_autofree char *log = g_malloc0(size + 1);
    if (clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, size, log, NULL))
        return;
    g_autofree char *message = error->message;
    error->message = g_strdup_printf("%s: %.1000s", message, g_strstrip(log));
}

cl_program opencl_build(cl_context context, const GpuDevice *device, const char *source,
                        const char *options, const char *cache_dir, GError **error)
{
    cl_device_id id = device->id;
    g_autofree char *key = g_strjoin("\n", options, source, NULL);
    g_autofree char *path = cache_dir ? gpu_cache_path(cache_dir, "kernel", device, key) : NULL;
    cl_program program = path ? load_entry(context, id, path, options) : NULL;
    if (program)
        return program;

    cl_int status;
    program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    if (!opencl_check(status, "clCreateProgramWithSource", error))
        return NULL;
    GError *failure = NULL;
    if (!opencl_check(build(program, id, options), "clBuildProgram", &failure)) {
        append_log(program, id, failure);
        g_propagate_error(error, failure);
        clReleaseProgram(program);
        return NULL;
    }
    if (path)
        save_entry(program, cache_dir, path);
    return program;
}
