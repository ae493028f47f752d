/* A faulty card, as a library to preload in front of OpenCL and clFFT. Its settings:
 *
 * FAULT="KIND SQUARING SEED"  One fault, during that squaring of the process (0: during start-up).
 *                             The seed picks the call, buffer and bit.
 * FAULT_LOG=FILE              Gets a line on what was done. While it exists, nothing is done.
 * FAULT_REPEAT=TEXT           The fault comes again at every call after that, in each engine that
 *                             has built a program with TEXT among its options.
 * FAULT_REFUSE=TEXT           No program builds that has TEXT among its options.
 * FAULT_CHATTER=1             The compiler prints a warning.
 * FAULT_SLOW_FIRST=1          The first engine is slow.
 * FAULT_DOUBLES=none          The device has no doubles, and its compiler takes none.
 * FAULT_DOUBLES=slow or fast  It is a GPU; if slow, its doubles take 64 times as long when timed.
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <clFFT.h>
#include <dlfcn.h>
#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef enum {
    FLIP,     /* One bit of a buffer. */
    POISON,   /* One double of a buffer becomes NaN, infinite or too large for a fraction. */
    ZERO,     /* A whole buffer. */
    ZERO_ALL, /* Every buffer. */
    STALE,    /* A buffer gets back what it held a few calls ago. */
    SKIP,     /* A launch, transform, fill or copy reports success and does nothing. */
    TRANSFER, /* One bit on its way between host and device. */
    FAIL,     /* One call returns an error. */
    LOSE,     /* So does every call from then on. */
    HANG,     /* One call never returns. */
    NO_FAULT,
} Kind;

static const char *const kind_names[] = {"flip", "poison",   "zero", "zero-all", "stale",
                                         "skip", "transfer", "fail", "lose",     "hang"};

/* About the calls in one squaring, and in start-up. */
#define SQUARING_CALLS 8
#define START_CALLS 60

#define RESIDENT_COUNT_INDEX 9

/* Of the kernel in cl/probes.cl. */
enum { RATES_KIND_INDEX, RATES_TURNS_INDEX };
#define RATE_DOUBLE 1

/* The most in one launch of the stream kernel. */
#define STREAM_SQUARINGS 32

#define REAL(function) ((typeof(function) *)dlsym(RTLD_NEXT, #function))

/* llcl uses a device from one thread at a time. */
static struct {
    Kind kind;
    GRand *random;
    uint64_t squarings, due;
    int calls_left; /* That this kind of fault can strike, once it is due. */
    bool is_lost, is_repeated, has_freed;
    GPtrArray *buffers;
    cl_uint resident_count; /* Of squarings in a launch of the resident kernel. */
    cl_uint rates_kind, rates_turns;
    cl_mem stale;
    void *stale_contents;
} card = {.kind = NO_FAULT};

static size_t pick(size_t count)
{
    return (size_t)(g_rand_double(card.random) * (double)count);
}

__attribute__((constructor)) static void read_settings(void)
{
    g_auto(GStrv) words = g_strsplit(g_getenv("FAULT") ? g_getenv("FAULT") : "", " ", 0);
    card.buffers = g_ptr_array_new();
    if (g_strv_length(words) != 3 || g_file_test(g_getenv("FAULT_LOG"), G_FILE_TEST_EXISTS))
        return;
    for (card.kind = 0; card.kind < NO_FAULT && !g_str_equal(words[0], kind_names[card.kind]);)
        card.kind++;
    card.due = g_ascii_strtoull(words[1], NULL, 10);
    card.random = g_rand_new_with_seed(g_str_hash(words[2]));
    card.calls_left = (int)pick(card.kind == TRANSFER ? 4
                                : card.due            ? SQUARING_CALLS
                                                      : START_CALLS);
}

static bool strikes(void)
{
    if (card.kind == NO_FAULT || card.squarings < card.due)
        return false;
    return g_getenv("FAULT_REPEAT") ? card.is_repeated : card.calls_left-- == 0;
}

static void record(const char *call, size_t bytes)
{
    g_autofree char *line =
        g_strdup_printf("%s at %s, %zu bytes\n", kind_names[card.kind], call, bytes);
    g_file_set_contents_full(g_getenv("FAULT_LOG"), line, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
}

static size_t size_of(cl_mem buffer)
{
    size_t bytes = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    return bytes;
}

static void *download(cl_command_queue queue, cl_mem buffer)
{
    void *contents = g_malloc(size_of(buffer));
    REAL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, size_of(buffer), contents, 0, NULL, NULL);
    return contents;
}

static void upload(cl_command_queue queue, cl_mem buffer, const void *contents)
{
    REAL(clEnqueueWriteBuffer)(queue, buffer, CL_TRUE, 0, size_of(buffer), contents, 0, NULL, NULL);
}

static void flip_bit(uint8_t *data, size_t bytes)
{
    data[pick(bytes)] ^= (uint8_t)(1 << pick(8));
}

static void damage(cl_command_queue queue, cl_mem buffer)
{
    static const double poisons[] = {NAN, INFINITY, -INFINITY, 0x1p53, -0x1p70, 1e300};
    const size_t bytes = size_of(buffer);
    g_autofree void *contents = download(queue, buffer);
    if (card.kind == FLIP)
        flip_bit(contents, bytes);
    else if (card.kind == POISON)
        ((double *)contents)[pick(bytes / sizeof(double))] = poisons[pick(G_N_ELEMENTS(poisons))];
    else
        memset(contents, 0, bytes);
    upload(queue, buffer, contents);
}

static void damage_memory(cl_command_queue queue, const char *call)
{
    if (card.stale && pick(3) == 0) {
        upload(queue, card.stale, card.stale_contents);
        record(call, size_of(card.stale));
        card.stale = NULL;
    }
    if (card.kind > STALE || card.buffers->len == 0 || !strikes())
        return;
    cl_mem buffer = card.buffers->pdata[pick(card.buffers->len)];
    if (card.kind == STALE) {
        card.stale = buffer;
        card.stale_contents = download(queue, buffer);
        return;
    }
    for (unsigned i = 0; i < card.buffers->len; i++)
        if (card.kind == ZERO_ALL || card.buffers->pdata[i] == buffer)
            damage(queue, card.buffers->pdata[i]);
    record(call, size_of(buffer));
}

static bool fails(const char *call)
{
    if (card.kind < FAIL || !strikes())
        return card.is_lost;
    record(call, 0);
    while (card.kind == HANG)
        pause();
    card.is_lost = card.kind == LOSE;
    return true;
}

/* Comes before each call that queues work. If it returns true, the call only returns *status. */
static bool intercept(cl_command_queue queue, const char *call, cl_int *status)
{
    damage_memory(queue, call);
    *status = fails(call) ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
    if (card.kind != SKIP || !strikes())
        return *status != CL_SUCCESS;
    record(call, 0);
    return true;
}

static bool is_named(cl_kernel kernel, const char *wanted)
{
    char name[100] = "";
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return g_str_equal(name, wanted);
}

static void count_squarings(cl_kernel kernel)
{
    if (is_named(kernel, "rows") || is_named(kernel, "multiply_spectra"))
        card.squarings++;
    else if (is_named(kernel, "resident"))
        card.squarings += card.resident_count;
    else if (is_named(kernel, "stream"))
        card.squarings += STREAM_SQUARINGS;
}

static bool has_doubles(const char *kind)
{
    return g_strcmp0(g_getenv("FAULT_DOUBLES"), kind) == 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value,
                       size_t *used)
{
    const cl_int status = REAL(clGetDeviceInfo)(device, name, room, value, used);
    if (status != CL_SUCCESS || !value)
        return status;
    if (name == CL_DEVICE_TYPE && (has_doubles("slow") || has_doubles("fast")))
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    char *extension = name == CL_DEVICE_EXTENSIONS ? strstr(value, "cl_khr_fp64") : NULL;
    if (extension && has_doubles("none"))
        *extension = 'x';
    return status;
}

/* Neither the type may be named, nor a float meet a constant of it. */
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *status)
{
    static const char refusal[] =
        "#define double no_doubles\n#define double2 no_doubles\n"
        "#pragma clang diagnostic error \"-Wdouble-promotion\"\n"
        "#pragma clang diagnostic error \"-Wimplicit-float-conversion\"\n";
    if (!has_doubles("none"))
        return REAL(clCreateProgramWithSource)(context, count, sources, lengths, status);
    g_assert(count == 1 && !lengths);
    return REAL(clCreateProgramWithSource)(context, 2, (const char *[]){refusal, *sources}, NULL,
                                           status);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                      cl_int *status)
{
    if (fails(__func__)) {
        if (status)
            *status = card.is_lost ? CL_OUT_OF_RESOURCES : CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return NULL;
    }
    cl_mem buffer = REAL(clCreateBuffer)(context, flags, bytes, host, status);
    if (buffer)
        g_ptr_array_add(card.buffers, buffer);
    return buffer;
}

cl_int clReleaseMemObject(cl_mem buffer)
{
    g_ptr_array_remove(card.buffers, buffer);
    card.has_freed = true;
    card.is_repeated &= card.buffers->len > 0;
    if (card.stale == buffer)
        card.stale = NULL;
    return REAL(clReleaseMemObject)(buffer);
}

cl_int clBuildProgram(cl_program program, cl_uint n_devices, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *data)
{
    if (g_getenv("FAULT_CHATTER"))
        g_printerr("1 warning generated.\n");
    card.is_repeated |=
        options && g_getenv("FAULT_REPEAT") && strstr(options, g_getenv("FAULT_REPEAT"));
    g_autoptr(GString) changed = g_string_new(options);
    if (has_doubles("none"))
        g_string_replace(changed, " -w ", " ", 0);
    const char *refused = g_getenv("FAULT_REFUSE");
    return fails(__func__) || (refused && strstr(changed->str, refused))
               ? CL_BUILD_PROGRAM_FAILURE
               : REAL(clBuildProgram)(program, n_devices, devices, changed->str, notify, data);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value)
{
    if (index == RESIDENT_COUNT_INDEX && is_named(kernel, "resident"))
        memcpy(&card.resident_count, value, bytes);
    if (index <= RATES_TURNS_INDEX && is_named(kernel, "rates"))
        memcpy(index == RATES_KIND_INDEX ? &card.rates_kind : &card.rates_turns, value, bytes);
    return REAL(clSetKernelArg)(kernel, index, bytes, value);
}

#define WAIT_PARAMETERS cl_uint n_waits, const cl_event *waits, cl_event *event
#define WAITS n_waits, waits, event

/* The body of a wrapper that has nothing more to do. */
#define INTERCEPTED(function, queue, ...)                                                          \
    cl_int status;                                                                                 \
    return intercept(queue, #function, &status) ? status : REAL(function)(queue, __VA_ARGS__)

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *items, const size_t *group,
                              WAIT_PARAMETERS)
{
    count_squarings(kernel);
    if (has_doubles("slow") && is_named(kernel, "rates")) {
        const cl_uint turns = card.rates_turns * (card.rates_kind == RATE_DOUBLE ? 64 : 1);
        REAL(clSetKernelArg)(kernel, RATES_TURNS_INDEX, sizeof turns, &turns);
    }
    if (!card.has_freed && g_getenv("FAULT_SLOW_FIRST"))
        g_usleep(2000);
    INTERCEPTED(clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, items, group, WAITS);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_bytes, size_t offset, size_t bytes, WAIT_PARAMETERS)
{
    INTERCEPTED(clEnqueueFillBuffer, queue, buffer, pattern, pattern_bytes, offset, bytes, WAITS);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t bytes, WAIT_PARAMETERS)
{
    INTERCEPTED(clEnqueueCopyBuffer, queue, from, to, from_offset, to_offset, bytes, WAITS);
}

static bool damages_transfer(uint8_t *data, size_t bytes, const char *call)
{
    if (card.kind != TRANSFER || !strikes())
        return false;
    flip_bit(data, bytes);
    record(call, bytes);
    return true;
}

/* llcl and clFFT only make transfers that block. */
cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t bytes, void *to, WAIT_PARAMETERS)
{
    cl_int status;
    if (intercept(queue, __func__, &status))
        return status;
    status = REAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, bytes, to, WAITS);
    damages_transfer(to, bytes, __func__);
    return status;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, const void *from, WAIT_PARAMETERS)
{
    g_autofree uint8_t *copy = g_memdup2(from, bytes);
    if (damages_transfer(copy, bytes, __func__))
        from = copy;
    INTERCEPTED(clEnqueueWriteBuffer, queue, buffer, blocks, offset, bytes, from, WAITS);
}

cl_int clFlush(cl_command_queue queue)
{
    return fails(__func__) ? CL_OUT_OF_RESOURCES : REAL(clFlush)(queue);
}

clfftStatus clfftBakePlan(clfftPlanHandle plan, cl_uint n_queues, cl_command_queue *queues,
                          void (*notify)(clfftPlanHandle, void *), void *data)
{
    return fails(__func__) ? CLFFT_OUT_OF_RESOURCES
                           : REAL(clfftBakePlan)(plan, n_queues, queues, notify, data);
}

clfftStatus clfftEnqueueTransform(clfftPlanHandle plan, clfftDirection direction, cl_uint n_queues,
                                  cl_command_queue *queues, WAIT_PARAMETERS, cl_mem *from,
                                  cl_mem *to, cl_mem temporary)
{
    cl_int status;
    return intercept(*queues, __func__, &status)
               ? status
               : REAL(clfftEnqueueTransform)(plan, direction, n_queues, queues, WAITS, from, to,
                                             temporary);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
