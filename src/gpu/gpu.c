#include "gpu/gpu.h"

#include "gpu/opencl.h"

#include <string.h>

#define MAX_ARGS 16

struct GpuBuffer {
    cl_mem memory;
    size_t bytes;
};

struct GpuKernel {
    cl_kernel kernel;
    size_t threads;
    GBytes *args[MAX_ARGS]; /* As last set: each call to the driver costs CPU time. */
};

struct Gpu {
    const GpuDevice *device;
    char *cache_dir;
    cl_context context;
    cl_command_queue queue;
    cl_event mark; /* The last one that gpu_pace set, or NULL. */
    int64_t paced_us;
    GPtrArray *buffers, *kernels;
    GError *failure;
};

bool gpu_ok(const Gpu *gpu)
{
    return !gpu->failure;
}

bool gpu_check(Gpu *gpu, cl_int status, const char *call)
{
    return gpu_ok(gpu) && opencl_check(status, call, &gpu->failure);
}

/* Makes the call, unless an earlier one has failed. */
#define CALL(gpu, function, ...) (gpu_ok(gpu) && gpu_check(gpu, function(__VA_ARGS__), #function))

cl_context gpu_context(const Gpu *gpu)
{
    return gpu->context;
}

cl_command_queue gpu_queue(const Gpu *gpu)
{
    return gpu->queue;
}

cl_mem gpu_memory(const GpuBuffer *buffer)
{
    return buffer ? buffer->memory : NULL;
}

/* Nothing can be done about a release that fails, and no result depends on it. */
static void check_release(cl_int status)
{
    if (status != CL_SUCCESS)
        g_debug("releasing an OpenCL object failed with status %d", status);
}

static void free_buffer(void *data)
{
    GpuBuffer *buffer = data;
    check_release(clReleaseMemObject(buffer->memory));
    g_free(buffer);
}

static void free_kernel(void *data)
{
    GpuKernel *kernel = data;
    check_release(clReleaseKernel(kernel->kernel));
    for (size_t i = 0; i < MAX_ARGS; i++)
        g_bytes_unref(kernel->args[i]);
    g_free(kernel);
}

Gpu *gpu_open(const GpuDevice *device, const char *cache_dir)
{
    Gpu *gpu = g_new0(Gpu, 1);
    gpu->device = device;
    gpu->cache_dir = g_strdup(cache_dir);
    gpu->buffers = g_ptr_array_new_with_free_func(free_buffer);
    gpu->kernels = g_ptr_array_new_with_free_func(free_kernel);

    cl_device_id id = device->id;
    cl_int status;
    gpu->context = clCreateContext(NULL, 1, &id, NULL, NULL, &status);
    if (gpu_check(gpu, status, "clCreateContext")) {
        gpu->queue = clCreateCommandQueue(gpu->context, id, 0, &status);
        gpu_check(gpu, status, "clCreateCommandQueue");
    }
    return gpu;
}

void gpu_close(Gpu *gpu)
{
    if (gpu->mark)
        check_release(clReleaseEvent(gpu->mark));
    if (gpu->queue) {
        check_release(clFinish(gpu->queue));
        check_release(clReleaseCommandQueue(gpu->queue));
    }
    g_ptr_array_unref(gpu->kernels);
    g_ptr_array_unref(gpu->buffers);
    if (gpu->context)
        check_release(clReleaseContext(gpu->context));
    g_clear_error(&gpu->failure);
    g_free(gpu->cache_dir);
    g_free(gpu);
}

/* Naps grow with the wait, so they add a small share to it and wake the CPU rarely. */
static void sleep_until(Gpu *gpu, cl_event event, int64_t least_nap_us)
{
    const int64_t start_us = g_get_monotonic_time();
    cl_int state = CL_QUEUED;
    while (CALL(gpu, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                NULL) &&
           state > CL_COMPLETE)
        g_usleep(
            (gulong)MAX(least_nap_us, CLAMP((g_get_monotonic_time() - start_us) / 16, 20, 1000)));
    gpu_check(gpu, MIN(state, CL_COMPLETE), "queued work");
}

static void replace_mark(Gpu *gpu, cl_event mark, int64_t least_nap_us)
{
    if (gpu->mark) {
        sleep_until(gpu, gpu->mark, least_nap_us);
        check_release(clReleaseEvent(gpu->mark));
    }
    gpu->mark = mark;
}

static cl_event set_mark(Gpu *gpu)
{
    cl_event mark = NULL;
    if (CALL(gpu, clEnqueueMarkerWithWaitList, gpu->queue, 0, NULL, &mark))
        (void)CALL(gpu, clFlush, gpu->queue);
    return mark;
}

/* A whole stretch of work is queued behind the mark, so waking half a stretch late costs nothing.
 */
void gpu_pace(Gpu *gpu)
{
    const int64_t now_us = g_get_monotonic_time();
    const int64_t stretch_us = gpu->mark ? now_us - gpu->paced_us : 0;
    gpu->paced_us = now_us;
    replace_mark(gpu, set_mark(gpu), MIN(stretch_us / 2, 4000));
}

static void drain(Gpu *gpu)
{
    replace_mark(gpu, set_mark(gpu), 0);
    replace_mark(gpu, NULL, 0);
}

bool gpu_check_calls(const Gpu *gpu, GError **error)
{
    if (gpu->failure)
        g_propagate_error(error, g_error_copy(gpu->failure));
    return gpu_ok(gpu);
}

bool gpu_finish(Gpu *gpu, GError **error)
{
    drain(gpu);
    return gpu_check_calls(gpu, error);
}

GpuBuffer *gpu_buffer_new(Gpu *gpu, size_t bytes, const void *contents)
{
    if (!gpu_ok(gpu))
        return NULL;
    cl_int status;
    cl_mem memory = clCreateBuffer(gpu->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    if (!gpu_check(gpu, status, "clCreateBuffer"))
        return NULL;
    GpuBuffer *buffer = g_new(GpuBuffer, 1);
    *buffer = (GpuBuffer){memory, bytes};
    g_ptr_array_add(gpu->buffers, buffer);
    /* Drivers allocate at first use, so using it now makes a shortage show now. */
    if (contents)
        gpu_write(gpu, buffer, contents, bytes);
    else
        gpu_fill(gpu, buffer, 0);
    return buffer;
}

uint64_t gpu_allocated_bytes(const Gpu *gpu)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; i < gpu->buffers->len; i++)
        bytes += ((GpuBuffer *)gpu->buffers->pdata[i])->bytes;
    return bytes;
}

void gpu_read(Gpu *gpu, const GpuBuffer *buffer, void *to, size_t bytes)
{
    drain(gpu);
    (void)CALL(gpu, clEnqueueReadBuffer, gpu->queue, buffer->memory, CL_TRUE, 0, bytes, to, 0, NULL,
               NULL);
}

void gpu_write(Gpu *gpu, GpuBuffer *buffer, const void *from, size_t bytes)
{
    (void)CALL(gpu, clEnqueueWriteBuffer, gpu->queue, buffer->memory, CL_TRUE, 0, bytes, from, 0,
               NULL, NULL);
}

void gpu_fill(Gpu *gpu, GpuBuffer *buffer, uint32_t word)
{
    (void)CALL(gpu, clEnqueueFillBuffer, gpu->queue, buffer->memory, &word, sizeof word, 0,
               buffer->bytes, 0, NULL, NULL);
}

void gpu_copy(Gpu *gpu, GpuBuffer *to, const GpuBuffer *from)
{
    (void)CALL(gpu, clEnqueueCopyBuffer, gpu->queue, from->memory, to->memory, 0, 0, from->bytes, 0,
               NULL, NULL);
}

/* Intel's compiler takes the narrowest warp, since that leaves a work-item the most registers. */
char *gpu_kernel_options(const GpuDevice *device, const GpuKernelSpec *spec)
{
    const GpuFamily *family = &device->portable.family;
    GString *options = g_string_new(spec->options);
    g_string_append_printf(options, " -w -DKERNEL_%s -DTHREADS=%u", spec->name, spec->threads);
    if (family->compiler == COMPILER_NVIDIA && spec->registers)
        g_string_append_printf(options, " -DNVIDIA_CAP -cl-nv-maxrregcount=%u", spec->registers);
    if (family->compiler == COMPILER_AMD && spec->registers)
        g_string_append_printf(options, " -DAMD_WAVES=%u", family->registers / spec->registers);
    if (family->compiler == COMPILER_INTEL)
        g_string_append_printf(options, " -DINTEL_WARP=%u%s", family->warp,
                               spec->registers > 128 ? " -cl-intel-256-GRF-per-thread" : "");
    return g_string_free(options, false);
}

GpuKernel *gpu_kernel_new(Gpu *gpu, const GpuKernelSpec *spec)
{
    if (!gpu_ok(gpu))
        return NULL;
    g_autofree char *options = gpu_kernel_options(gpu->device, spec);
    cl_program program = opencl_build(gpu->context, gpu->device, spec->source, options,
                                      gpu->cache_dir, &gpu->failure);
    if (!program)
        return NULL;

    cl_int status;
    cl_kernel handle = clCreateKernel(program, spec->name, &status);
    check_release(clReleaseProgram(program));
    if (!gpu_check(gpu, status, "clCreateKernel"))
        return NULL;
    GpuKernel *kernel = g_new(GpuKernel, 1);
    *kernel = (GpuKernel){handle, spec->threads, {0}};
    g_ptr_array_add(gpu->kernels, kernel);
    return kernel;
}

void gpu_launch_args(Gpu *gpu, GpuKernel *kernel, size_t groups, const GpuArg *args, size_t n_args)
{
    g_assert(n_args <= MAX_ARGS);
    if (!gpu_ok(gpu))
        return;
    for (cl_uint i = 0; i < n_args; i++) {
        cl_mem memory = gpu_memory(args[i].buffer);
        const void *value = args[i].value ? args[i].value : &memory;
        const size_t size = args[i].value ? args[i].size : sizeof(cl_mem);
        if (kernel->args[i] && memcmp(g_bytes_get_data(kernel->args[i], NULL), value, size) == 0)
            continue;
        g_bytes_unref(kernel->args[i]);
        kernel->args[i] = g_bytes_new(value, size);
        (void)CALL(gpu, clSetKernelArg, kernel->kernel, i, size, value);
    }
    const size_t items = groups * kernel->threads;
    (void)CALL(gpu, clEnqueueNDRangeKernel, gpu->queue, kernel->kernel, 1, NULL, &items,
               &kernel->threads, 0, NULL, NULL);
}
