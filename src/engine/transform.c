#include "engine/transform.h"

#include "kernel_sources.h"

#include <math.h>

GpuKernel *transform_kernel(Transform *transform, GpuKernelSpec spec)
{
    g_autofree char *constants = numbers_source(&transform->numbers);
    g_autofree char *source = g_strconcat(constants, common_source, spec.source, NULL);
    g_autofree char *options = g_strconcat(transform->options->str, spec.options, NULL);
    spec.source = source;
    spec.options = options;
    return gpu_kernel_new(transform->gpu, &spec);
}

GpuArg transform_steps(const Transform *transform)
{
    return (GpuArg){.value = &transform->steps,
                    .size = weights_steps_bytes(transform->numbers.type)};
}

size_t transform_groups(const Transform *transform, size_t items)
{
    return (items + transform->threads - 1) / transform->threads;
}

/* Waits for the arithmetic on a register. The ledger has gained the register's new checksum and
 * lost those of the operands; anything else in it comes to light when the register is read. */
static bool settle(Transform *transform, Register *reg, GError **error)
{
    transform->base.device_bytes = gpu_allocated_bytes(transform->gpu);
    return monitor_check(&transform->monitor, &transform->base.roundoff, &reg->checksum, error);
}

static void transform_free(Engine *engine)
{
    Transform *transform = (Transform *)engine;
    if (transform->ops->clear)
        transform->ops->clear(transform);
    monitor_clear(&transform->monitor);
    gpu_close(transform->gpu);
    g_string_free(transform->options, true);
    g_free(transform);
}

static bool transform_add_register(Engine *engine, GError **error)
{
    Transform *transform = (Transform *)engine;
    const size_t runs = transform->layout.length / 4;
    transform->registers[engine->n_registers++] = (Register){
        gpu_buffer_new(transform->gpu, runs * 4 * sizeof(int32_t), NULL),
        gpu_buffer_new(transform->gpu, runs * numbers_carry_bytes(engine->plan.numbers), NULL), 0};
    return gpu_finish(transform->gpu, error);
}

static bool transform_write(Engine *engine, unsigned reg, mpz_srcptr value, GError **error)
{
    Transform *transform = (Transform *)engine;
    Register *target = &transform->registers[reg];
    const size_t bytes = mpz_size(value) * sizeof(mp_limb_t);
    gpu_fill(transform->gpu, transform->scratch, 0);
    if (bytes)
        gpu_write(transform->gpu, transform->scratch, mpz_limbs_read(value), bytes);
    transform_launch(transform, transform->unpack, transform_groups(transform, transform->owners),
                     GPU_BUFFER(transform->scratch), GPU_BUFFER(target->digits),
                     GPU_BUFFER(target->carries), transform_steps(transform));
    target->checksum = monitor_checksum(mpz_limbs_read(value), mpz_size(value));
    return settle(transform, target, error);
}

static bool transform_read(Engine *engine, unsigned reg, mpz_ptr value, GError **error)
{
    Transform *transform = (Transform *)engine;
    Register source = transform->registers[reg];
    const uint32_t pieces = packed_pieces(transform->layout);
    const size_t count = (size_t)packed_limbs(transform->layout);
    transform_launch(transform, transform->pack, transform_groups(transform, pieces),
                     GPU_BUFFER(transform->scratch), GPU_BUFFER(source.digits),
                     GPU_BUFFER(source.carries), transform_steps(transform), GPU_VALUE(pieces));
    mp_limb_t *limbs = mpz_limbs_write(value, (mp_size_t)count);
    gpu_read(transform->gpu, transform->scratch, limbs, count * sizeof *limbs);
    if (!settle(transform, &source, error) || !monitor_check_tables(&transform->monitor, error))
        return false;
    if (monitor_checksum(limbs, count) != source.checksum)
        return fail(error, LLCL_ERROR_CORRUPT, "data changed in device memory or on its way");
    packed_finish(value, limbs, transform->layout);
    mersenne_reduce(value, engine->plan.p);
    return true;
}

static bool transform_copy(Engine *engine, unsigned to, unsigned from, GError **error)
{
    Transform *transform = (Transform *)engine;
    Register *registers = transform->registers;
    registers[to].checksum = registers[from].checksum;
    gpu_copy(transform->gpu, registers[to].digits, registers[from].digits);
    gpu_copy(transform->gpu, registers[to].carries, registers[from].carries);
    return gpu_check_calls(transform->gpu, error);
}

static bool transform_square(Engine *engine, unsigned reg, int addend, uint32_t bit, uint32_t count,
                             GError **error)
{
    Transform *transform = (Transform *)engine;
    transform->ops->square(transform, &transform->registers[reg], addend, bit, count);
    return settle(transform, &transform->registers[reg], error);
}

static bool transform_chain(Engine *engine, unsigned reg, unsigned factor, const ProductKind *steps,
                            uint32_t count, GError **error)
{
    Transform *transform = (Transform *)engine;
    transform->ops->chain(transform, &transform->registers[reg], &transform->registers[factor],
                          steps, count);
    transform->registers[reg].checksum += transform->registers[factor].checksum;
    return settle(transform, &transform->registers[reg], error);
}

void transform_init(Transform *transform, const TransformOps *ops, const Plan *plan, RunLayout runs,
                    const char *cache_dir)
{
    static const EngineOps engine_ops = {transform_free, transform_add_register, transform_write,
                                         transform_read, transform_copy,         transform_square,
                                         transform_chain};
    transform->base = (Engine){.ops = &engine_ops, .plan = *plan};
    transform->ops = ops;
    transform->gpu = gpu_open(plan->device, cache_dir);
    transform->layout = weights_choose_layout(plan->p, plan->length);
    transform->numbers = numbers_new(plan->numbers, plan->length);
    transform->steps = weights_steps(&transform->numbers, transform->layout, runs);
    const long double points = plan->length / 2.0L;
    transform->scale = plan->numbers.primes ? 1 : (double)powl(points, -1.0L / ops->scalings);
    transform->gain = points * powl(transform->scale, ops->scalings);
    transform->threads = MIN(plan->limits.group_size, 256);
    transform->options = g_string_new(NULL);
    g_string_printf(transform->options,
                    "-DPTX=%u -DWORDS=%uu -DRUNS=%u -DTILES=%uu -DFINE_WEIGHTS=%uu -DRIPPLE=%u",
                    plan->limits.ptx, plan->length, runs.runs, runs.tiles, runs.fine_weights,
                    weights_ripple(transform->layout));
    g_string_append_printf(transform->options, " -DWRAPS=%u -DSCALE=%a%s", runs.wraps,
                           transform->scale, plan->numbers.single ? "f" : "");

    transform->owners = plan->length / 4 / runs.runs;
    monitor_init(&transform->monitor, transform->gpu);
    g_autofree char *piece = g_strdup_printf(" -DPIECE_BITS=%uu", PIECE_BITS);
    GpuKernelSpec spec = {"unpack", transfer_source, piece, transform->threads, 0};
    transform->unpack = transform_kernel(transform, spec);
    spec.name = "pack";
    transform->pack = transform_kernel(transform, spec);
}

Engine *transform_ready(Transform *transform, GError **error)
{
    if (gpu_finish(transform->gpu, error))
        return &transform->base;
    transform_free(&transform->base);
    return NULL;
}
