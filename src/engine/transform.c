#include "engine/transform.h"

#include "kernel_sources.h"

#include <math.h>
#include <string.h>

/* Mirrors the status buffer in cl/carry.cl. */
typedef struct {
    uint32_t roundoff, faults;
} Status;
enum { FAULT_OVERFLOW = 1, FAULT_STALL = 2 };

GpuKernel *transform_kernel(Transform *transform, GpuKernelSpec spec)
{
    g_autofree char *source = g_strconcat(common_source, spec.source, NULL);
    g_autofree char *options = g_strconcat(transform->options->str, spec.options, NULL);
    spec.source = source;
    spec.options = options;
    return gpu_kernel_new(transform->gpu, &spec);
}

GpuBuffer *transform_upload(Transform *transform, GArray *table)
{
    const size_t bytes = (size_t)table->len * g_array_get_element_size(table);
    GpuBuffer *buffer = gpu_buffer_new(transform->gpu, bytes, table->data);
    g_array_unref(table);
    return buffer;
}

size_t transform_groups(const Transform *transform, size_t items)
{
    return (items + transform->threads - 1) / transform->threads;
}

static size_t word_bytes(const Transform *transform)
{
    return transform->layout.length * sizeof(int32_t);
}

static void transfer(Transform *transform, const Register *reg, uint32_t to_register)
{
    gpu_launch(transform->gpu, transform->transfer,
               transform_groups(transform, transform->layout.length / 4),
               GPU_BUFFER(transform->scratch), GPU_BUFFER(reg->digits), GPU_BUFFER(reg->carries),
               GPU_VALUE(to_register));
}

/* Waits for the queued arithmetic and says whether it can be trusted. */
static bool check_status(Transform *transform, GError **error)
{
    Status status = {0};
    gpu_read(transform->gpu, transform->status, &status, sizeof status);
    gpu_fill(transform->gpu, transform->status, 0);
    if (!gpu_finish(transform->gpu, error))
        return false;
    transform->base.device_bytes = gpu_allocated_bytes(transform->gpu);

    const uint64_t pattern = (uint64_t)status.roundoff << 32;
    double roundoff;
    memcpy(&roundoff, &pattern, sizeof roundoff);
    if (status.faults & FAULT_STALL)
        return fail(error, LLCL_ERROR_DEVICE, "a work-group waited too long for another");
    if (status.faults & FAULT_OVERFLOW || !(roundoff <= 0.5))
        return fail(error, LLCL_ERROR_ROUNDOFF, "the transform's values overflowed");
    if (roundoff >= ENGINE_ROUNDOFF_LIMIT)
        return fail(error, LLCL_ERROR_ROUNDOFF, "round-off reached %.3f", roundoff);
    transform->base.roundoff = MAX(transform->base.roundoff, roundoff);
    return true;
}

static void transform_free(Engine *engine)
{
    Transform *transform = (Transform *)engine;
    if (transform->ops->clear)
        transform->ops->clear(transform);
    gpu_close(transform->gpu);
    g_string_free(transform->options, true);
    g_free(transform->words);
    g_free(transform);
}

static bool transform_write(Engine *engine, unsigned reg, mpz_srcptr value, GError **error)
{
    Transform *transform = (Transform *)engine;
    words_from_number(transform->words, transform->layout, value);
    gpu_write(transform->gpu, transform->scratch, transform->words, word_bytes(transform));
    transfer(transform, &transform->registers[reg], true);
    return gpu_finish(transform->gpu, error);
}

static bool transform_read(Engine *engine, unsigned reg, mpz_ptr value, GError **error)
{
    Transform *transform = (Transform *)engine;
    transfer(transform, &transform->registers[reg], false);
    gpu_read(transform->gpu, transform->scratch, transform->words, word_bytes(transform));
    if (!gpu_finish(transform->gpu, error))
        return false;
    words_to_number(value, transform->layout, transform->words);
    mersenne_reduce(value, engine->p);
    return true;
}

static bool transform_copy(Engine *engine, unsigned to, unsigned from, GError **error)
{
    Transform *transform = (Transform *)engine;
    const Register *registers = transform->registers;
    gpu_copy(transform->gpu, registers[to].digits, registers[from].digits);
    gpu_copy(transform->gpu, registers[to].carries, registers[from].carries);
    return gpu_finish(transform->gpu, error);
}

static bool transform_square(Engine *engine, unsigned reg, int addend, uint32_t bit, uint32_t count,
                             GError **error)
{
    Transform *transform = (Transform *)engine;
    transform->ops->square(transform, &transform->registers[reg], addend, bit, count);
    return check_status(transform, error);
}

static bool transform_multiply(Engine *engine, unsigned reg, unsigned factor, GError **error)
{
    Transform *transform = (Transform *)engine;
    transform->ops->multiply(transform, &transform->registers[reg], &transform->registers[factor]);
    return check_status(transform, error);
}

void transform_init(Transform *transform, const TransformOps *ops, const Plan *plan, RunLayout runs,
                    unsigned n_registers, const char *cache_dir)
{
    static const EngineOps engine_ops = {transform_free, transform_write,  transform_read,
                                         transform_copy, transform_square, transform_multiply};
    transform->base = (Engine){.ops = &engine_ops, .p = plan->p, .n_registers = n_registers};
    transform->ops = ops;
    transform->gpu = gpu_open(plan->device, cache_dir);
    transform->layout = weights_choose_layout(plan->p, plan->length);
    transform->steps = weights_steps(transform->layout, runs);
    const long double points = plan->length / 2.0L;
    transform->scale = (double)powl(points, -1.0L / ops->scalings);
    const long double gain = points * powl(transform->scale, ops->scalings);
    transform->threads = MIN(plan->limits.group_size, 256);
    transform->options = g_string_new(NULL);
    g_string_printf(transform->options,
                    "-DPTX=%u -DWORDS=%uu -DRUNS=%u -DTILES=%uu -DFINE_WEIGHTS=%uu -DRIPPLE=%u",
                    plan->limits.ptx, plan->length, runs.runs, runs.tiles, runs.fine_weights,
                    weights_ripple(transform->layout));
    g_string_append_printf(transform->options, " -DSCALE=%a", transform->scale);

    transform->words = g_malloc(word_bytes(transform));
    transform->weights = transform_upload(transform, weights_table(transform->layout, runs, gain));
    transform->status = gpu_buffer_new(transform->gpu, sizeof(Status), NULL);
    for (unsigned reg = 0; reg < n_registers; reg++)
        transform->registers[reg] =
            (Register){gpu_buffer_new(transform->gpu, word_bytes(transform), NULL),
                       gpu_buffer_new(transform->gpu, word_bytes(transform) / 4, NULL)};
    transform->transfer = transform_kernel(
        transform, (GpuKernelSpec){"transfer", transfer_source, "", transform->threads, 0});
}

Engine *transform_ready(Transform *transform, GError **error)
{
    if (check_status(transform, error))
        return &transform->base;
    transform_free(&transform->base);
    return NULL;
}
