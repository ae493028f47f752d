/* The clfft engine: clFFT's complex transform of half the length, between cl/clfft.cl's kernels.
 * It shares no transform code with the fused engine, so each can check the other. */
#include "engine/transform.h"
#include "gpu/opencl.h"
#include "kernel_sources.h"
#include "os/terminal.h"

#include <clFFT.h>

#define FINE_ENTRIES 1024

/* The weighted sums of cl/clfft.cl. */
#define SUM_SLOTS 1024
enum { SUM_DATA, SUM_OTHER, SUM_PRODUCT, N_SUMS };

typedef struct {
    Transform base;
    bool uses_library, has_plan;
    clfftPlanHandle plan;
    GpuBuffer *data, *other, *temporary, *roots, *sums;
    GpuKernel *weigh, *multiply, *round, *check;
} ClfftEngine;

/* clFFT's state is process-wide, and baking from two threads crashes it. */
static GMutex library_lock;
static unsigned library_users;

#define CALL(gpu, function, ...)                                                                   \
    (gpu_ok(gpu) && gpu_check(gpu, (cl_int)function(__VA_ARGS__), #function))

/* Baking hides a failed compilation. It shows when the first transform is queued. */
static void make_plan(ClfftEngine *engine)
{
    Gpu *gpu = engine->base.gpu;
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&library_lock);
    /* clfftInitSetupData does not link without optimisation. */
    const clfftSetupData setup = {clfftVersionMajor, clfftVersionMinor, clfftVersionPatch, 0};
    engine->uses_library = library_users > 0 || CALL(gpu, clfftSetup, &setup);
    library_users += engine->uses_library;

    const size_t points = engine->base.layout.length / 2;
    cl_command_queue queue = gpu_queue(gpu);
    size_t temporary_bytes = 0;
    engine->has_plan =
        CALL(gpu, clfftCreateDefaultPlan, &engine->plan, gpu_context(gpu), CLFFT_1D, &points);
    if (CALL(gpu, clfftSetPlanPrecision, engine->plan, CLFFT_DOUBLE) &&
        CALL(gpu, clfftSetLayout, engine->plan, CLFFT_COMPLEX_INTERLEAVED,
             CLFFT_COMPLEX_INTERLEAVED) &&
        CALL(gpu, clfftSetResultLocation, engine->plan, CLFFT_INPLACE) &&
        CALL(gpu, clfftSetPlanScale, engine->plan, CLFFT_BACKWARD, 1) &&
        CALL(gpu, clfftBakePlan, engine->plan, 1, &queue, NULL, NULL) &&
        CALL(gpu, clfftGetTmpBufSize, engine->plan, &temporary_bytes) && temporary_bytes > 0)
        engine->temporary = gpu_buffer_new(gpu, temporary_bytes, NULL);
}

static void clfft_clear(Transform *transform)
{
    ClfftEngine *engine = (ClfftEngine *)transform;
    gpu_finish(transform->gpu, NULL);
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&library_lock);
    if (engine->has_plan)
        gpu_check(transform->gpu, (cl_int)clfftDestroyPlan(&engine->plan), "clfftDestroyPlan");
    if (engine->uses_library && --library_users == 0)
        gpu_check(transform->gpu, (cl_int)clfftTeardown(), "clfftTeardown");
}

static void run_clfft(ClfftEngine *engine, GpuBuffer *buffer, clfftDirection direction)
{
    cl_command_queue queue = gpu_queue(engine->base.gpu);
    cl_mem memory = gpu_memory(buffer);
    (void)CALL(engine->base.gpu, clfftEnqueueTransform, engine->plan, direction, 1, &queue, 0, NULL,
               NULL, &memory, NULL, gpu_memory(engine->temporary));
}

static uint32_t sum_of(const ClfftEngine *engine, const GpuBuffer *spectrum)
{
    return spectrum == engine->data ? SUM_DATA : SUM_OTHER;
}

/* llcl's forward transform has the positive exponent, which clFFT calls backward. */
static void to_spectrum(ClfftEngine *engine, GpuBuffer *spectrum, const Register *reg)
{
    Transform *base = &engine->base;
    const uint32_t sum = sum_of(engine, spectrum);
    transform_launch(base, engine->weigh, transform_groups(base, base->layout.length / 4),
                     GPU_BUFFER(spectrum), GPU_BUFFER(reg->digits), GPU_BUFFER(reg->carries),
                     GPU_BUFFER(base->weights), transform_steps(base), GPU_BUFFER(engine->sums),
                     GPU_VALUE(sum));
    run_clfft(engine, spectrum, CLFFT_BACKWARD);
}

/* reg = reg * other + addend. `other` is a spectrum; engine->data stands for reg's own.
 * `keeps_other` says that engine->other will be used again. */
static void multiply_add(ClfftEngine *engine, const Register *reg, GpuBuffer *other, Addend addend,
                         uint32_t keeps_other)
{
    Transform *base = &engine->base;
    const size_t runs = base->layout.length / 4;
    to_spectrum(engine, engine->data, reg);
    transform_launch(base, engine->multiply, transform_groups(base, runs + 1),
                     GPU_BUFFER(engine->data), GPU_BUFFER(other), GPU_BUFFER(engine->roots));
    run_clfft(engine, engine->data, CLFFT_FORWARD);
    transform_launch(base, engine->round, transform_groups(base, runs), GPU_BUFFER(engine->data),
                     GPU_BUFFER(reg->digits), GPU_BUFFER(reg->carries), GPU_BUFFER(base->weights),
                     transform_steps(base), GPU_BUFFER(engine->sums), GPU_VALUE(addend));
    const uint32_t other_sum = sum_of(engine, other);
    transform_launch(base, engine->check, 1, GPU_BUFFER(engine->sums), GPU_VALUE(other_sum),
                     GPU_VALUE(keeps_other));
}

static void clfft_square(Transform *transform, const Register *reg, int addend, uint32_t bit,
                         uint32_t count)
{
    ClfftEngine *engine = (ClfftEngine *)transform;
    for (uint32_t i = 1; i <= count && gpu_ok(transform->gpu); i++) {
        multiply_add(engine, reg, engine->data, weights_addend(transform->layout, addend, bit),
                     false);
        bit = mersenne_shift_after(bit, 1, transform->layout.p);
        if (i % 16 == 0)
            gpu_pace(transform->gpu);
    }
}

static size_t spectrum_bytes(const Transform *transform)
{
    return transform->layout.length * sizeof(double);
}

static void clfft_chain(Transform *transform, const Register *reg, const Register *factor,
                        const ProductKind *steps, uint32_t count)
{
    ClfftEngine *engine = (ClfftEngine *)transform;
    if (!engine->other)
        engine->other = gpu_buffer_new(transform->gpu, spectrum_bytes(transform), NULL);
    to_spectrum(engine, engine->other, factor);
    for (uint32_t i = 0; i < count; i++)
        multiply_add(engine, reg, steps[i] == PRODUCT_SQUARE ? engine->data : engine->other,
                     (Addend){0}, i + 1 < count);
}

static GArray *root_table(const Numbers *numbers)
{
    const uint32_t points = numbers->length / 2;
    GArray *table = numbers_table(numbers);
    for (uint32_t f = 0; f < FINE_ENTRIES; f++)
        numbers_append(table, numbers, 0, (Twiddle){f, points, .less_one = true});
    for (uint32_t f = 0; f <= points / 2; f += FINE_ENTRIES)
        numbers_append(table, numbers, 0, (Twiddle){.k = f, .n = points});
    return table;
}

static GpuKernel *build(Transform *transform, const char *name)
{
    return transform_kernel(transform,
                            (GpuKernelSpec){name, clfft_source, "", transform->threads, 0});
}

static Engine *clfft_open(const Plan *plan, const char *cache_dir, GError **error)
{
    static const TransformOps ops = {clfft_square, clfft_chain, clfft_clear, 1};
    ClfftEngine *engine = g_new0(ClfftEngine, 1);
    Transform *base = &engine->base;
    const RunLayout runs = {1, 1, FINE_ENTRIES, 0};
    transform_init(base, &ops, plan, runs, cache_dir);
    base->weights =
        monitor_add_table(&base->monitor, weights_stepped_table(base->layout, runs, base->gain));
    base->scratch = engine->data = gpu_buffer_new(base->gpu, spectrum_bytes(base), NULL);
    engine->roots = monitor_add_table(&base->monitor, root_table(&base->numbers));
    engine->sums = gpu_buffer_new(base->gpu, sizeof(uint32_t) * 2 * N_SUMS * SUM_SLOTS, NULL);

    uint32_t inverse = 1;
    while (plan->length % 31 * inverse % 31 != 1)
        inverse++;
    g_string_append_printf(base->options, " -DWORDS_INVERSE=%u", inverse);
    engine->check = build(base, "check_product");
    engine->weigh = build(base, "weigh_words");
    engine->multiply = build(base, "multiply_spectra");
    engine->round = build(base, "round_words");
    const int saved = os_stderr_mute();
    make_plan(engine);
    os_stderr_unmute(saved);
    return transform_ready(base, error);
}

const EngineKind clfft_engine = {"clfft", clfft_open, true, NULL};
