/* The fused engine's host: builds the kernels of cl/fused for a shape, and launches them. */
#include "engine/fused_tables.h"
#include "engine/transform.h"
#include "kernel_sources.h"
#include "math/roots.h"

/* The kernels' variants, as in cl/fused/columns.cl and rows.cl. */
typedef enum { THROUGH, FROM_REGISTER, TO_REGISTER, N_ROUTES } Route;
typedef enum { SQUARE, KEEP, MULTIPLY, N_PRODUCTS } Product;

#define NO_CARRY 0x80000000U

/* Squarings between two calls of gpu_pace: some milliseconds of work at the lengths of each form.
 */
#define PACE 64
#define RESIDENT_PACE 2048

typedef struct {
    Transform base;
    FusedShape shape;
    GpuBuffer *matrix[2], *kept[2], *mailbox;
    GpuBuffer *column_roots, *middle_roots[MAX_MIDDLES], *row_roots, *row_starts, *row_factors;
    GpuKernel *columns[N_ROUTES], *middles[MAX_MIDDLES][2], *rows[N_PRODUCTS], *resident;
} FusedEngine;

static uint32_t radix_set(const Pass *pass)
{
    uint32_t set = 0;
    for (unsigned s = 0; s < pass->stages; s++)
        set |= 1U << pass->radices[s];
    return set;
}

static GpuKernel *build(FusedEngine *engine, GpuKernelSpec spec, unsigned variant, uint32_t radices)
{
    g_autofree char *shape = shape_options(&engine->shape);
    g_autofree char *options =
        g_strdup_printf("%s%s -DVARIANT=%u -DRADIX_SET=%u", shape, spec.options, variant, radices);
    spec.source = fused_source;
    spec.options = options;
    return transform_kernel(&engine->base, spec);
}

static GpuKernel *build_pass(FusedEngine *engine, const Pass *pass, unsigned variant)
{
    const char *name = pass->kind == PASS_ROWS ? "rows" : "columns";
    return build(engine, (GpuKernelSpec){name, NULL, "", pass->threads, pass->registers}, variant,
                 radix_set(pass));
}

static void build_middle(FusedEngine *engine, unsigned middle)
{
    const FusedShape *shape = &engine->shape;
    g_autofree char *options =
        g_strdup_printf(" -DMIDDLE_RADIX=%u -DMIDDLE_BLOCKS=%u", shape->middles[middle],
                        middle ? shape->middles[0] : 1);
    const GpuKernelSpec spec = {"middle", NULL, options, engine->base.threads, 0};
    engine->middle_roots[middle] =
        monitor_add_table(&engine->base.monitor, tables_middle_roots(shape, middle));
    for (unsigned inverse = 0; inverse < 2; inverse++)
        engine->middles[middle][inverse] =
            build(engine, spec, inverse, 1U << shape->middles[middle]);
}

/* `reg` is not used on the way THROUGH. */
static void run_columns(FusedEngine *engine, Route route, const Register *reg, Addend addend)
{
    Transform *base = &engine->base;
    transform_launch(base, engine->columns[route], shape_groups(&engine->shape, PASS_COLUMNS),
                     GPU_BUFFER(engine->matrix[0]), GPU_BUFFER(engine->matrix[1]),
                     GPU_BUFFER(engine->column_roots), GPU_BUFFER(base->weights),
                     GPU_BUFFER(reg->digits),
                     GPU_BUFFER(route == THROUGH ? engine->mailbox : reg->carries),
                     GPU_VALUE(base->steps), GPU_VALUE(addend));
}

static void run_middle(FusedEngine *engine, unsigned middle, bool inverse)
{
    const size_t jobs = shape_points(&engine->shape) / engine->shape.middles[middle];
    transform_launch(&engine->base, engine->middles[middle][inverse],
                     transform_groups(&engine->base, jobs), GPU_BUFFER(engine->matrix[0]),
                     GPU_BUFFER(engine->matrix[1]), GPU_BUFFER(engine->middle_roots[middle]));
}

/* All that lies between two column passes. */
static void run_product(FusedEngine *engine, Product product)
{
    for (unsigned middle = 0; middle < engine->shape.n_middles; middle++)
        run_middle(engine, middle, false);
    transform_launch(&engine->base, engine->rows[product], shape_groups(&engine->shape, PASS_ROWS),
                     GPU_BUFFER(engine->matrix[0]), GPU_BUFFER(engine->matrix[1]),
                     GPU_BUFFER(engine->row_roots), GPU_BUFFER(engine->row_factors),
                     GPU_BUFFER(engine->row_starts), GPU_BUFFER(engine->kept[0]),
                     GPU_BUFFER(engine->kept[1]));
    for (unsigned middle = engine->shape.n_middles; product != KEEP && middle-- > 0;)
        run_middle(engine, middle, true);
}

static void run_resident(FusedEngine *engine, Addend addend, uint32_t count)
{
    Transform *base = &engine->base;
    const FusedShape *shape = &engine->shape;
    transform_launch(base, engine->resident,
                     MAX(shape_groups(shape, PASS_COLUMNS), shape_groups(shape, PASS_ROWS)),
                     GPU_BUFFER(engine->matrix[0]), GPU_BUFFER(engine->column_roots),
                     GPU_BUFFER(engine->row_roots), GPU_BUFFER(engine->row_factors),
                     GPU_BUFFER(engine->row_starts), GPU_BUFFER(base->weights),
                     GPU_BUFFER(engine->mailbox), GPU_VALUE(base->steps), GPU_VALUE(addend),
                     GPU_VALUE(count));
}

/* Finishes one squaring and starts the next, up to `most` times. Returns how many. */
static uint32_t run_onwards(FusedEngine *engine, const Register *reg, Addend addend, uint32_t most)
{
    if (engine->shape.form == FORM_RESIDENT) {
        const uint32_t count = MIN(most, RESIDENT_PACE);
        run_resident(engine, addend, count);
        return count;
    }
    if (engine->shape.form == FORM_WAITING) {
        run_columns(engine, THROUGH, reg, addend);
    } else {
        run_columns(engine, TO_REGISTER, reg, addend);
        run_columns(engine, FROM_REGISTER, reg, addend);
    }
    run_product(engine, SQUARE);
    return 1;
}

static void fused_square(Transform *transform, const Register *reg, int addend, uint32_t bit,
                         uint32_t count)
{
    FusedEngine *engine = (FusedEngine *)transform;
    run_columns(engine, FROM_REGISTER, reg, (Addend){0});
    run_product(engine, SQUARE);
    for (uint32_t started = 1; started < count && gpu_ok(transform->gpu);) {
        const uint32_t more = run_onwards(
            engine, reg, weights_addend(transform->layout, addend, bit), count - started);
        bit = mersenne_shift_after(bit, more, transform->layout.p);
        started += more;
        if (more > 1 || started % PACE == 0)
            gpu_pace(transform->gpu);
    }
    run_columns(engine, TO_REGISTER, reg, weights_addend(transform->layout, addend, bit));
}

static void fused_multiply(Transform *transform, const Register *reg, const Register *factor)
{
    FusedEngine *engine = (FusedEngine *)transform;
    const FusedShape *shape = &engine->shape;
    if (!engine->rows[MULTIPLY]) {
        const size_t tile_bytes = 2 * sizeof(Complex) * pass_length(&shape->rows);
        for (unsigned i = 0; i < 2; i++)
            engine->kept[i] = gpu_buffer_new(
                transform->gpu, (shape_groups(shape, PASS_ROWS) + 1) / 2 * tile_bytes, NULL);
        engine->rows[KEEP] = build_pass(engine, &shape->rows, KEEP);
        engine->rows[MULTIPLY] = build_pass(engine, &shape->rows, MULTIPLY);
    }
    run_columns(engine, FROM_REGISTER, factor, (Addend){0});
    run_product(engine, KEEP);
    run_columns(engine, FROM_REGISTER, reg, (Addend){0});
    run_product(engine, MULTIPLY);
    run_columns(engine, TO_REGISTER, reg, (Addend){0});
}

static void make_buffers(FusedEngine *engine)
{
    Transform *base = &engine->base;
    const FusedShape *shape = &engine->shape;
    const size_t bytes = shape_points(shape) * sizeof(Complex) / (shape->halved ? 2 : 1);
    base->scratch = engine->matrix[0] = gpu_buffer_new(base->gpu, bytes, NULL);
    engine->matrix[1] = shape->halved ? gpu_buffer_new(base->gpu, bytes, NULL) : NULL;
    if (shape->form != FORM_SPLIT) {
        engine->mailbox =
            gpu_buffer_new(base->gpu, base->layout.length / 4 * sizeof(int32_t), NULL);
        gpu_fill(base->gpu, engine->mailbox, NO_CARRY);
    }

    GArray *starts, *factors;
    tables_rows(shape, base->scale, &starts, &factors);
    engine->row_starts = monitor_add_table(&base->monitor, starts);
    engine->row_factors = monitor_add_table(&base->monitor, factors);
    engine->row_roots = monitor_add_table(&base->monitor, tables_pass_roots(&shape->rows));
    engine->column_roots = monitor_add_table(&base->monitor, tables_pass_roots(&shape->columns));
}

static void make_kernels(FusedEngine *engine)
{
    const FusedShape *shape = &engine->shape;
    const Pass *columns = &shape->columns;
    for (Route route = shape->form == FORM_WAITING ? THROUGH : FROM_REGISTER; route < N_ROUTES;
         route++)
        engine->columns[route] = build_pass(engine, columns, route);
    for (unsigned middle = 0; middle < shape->n_middles; middle++)
        build_middle(engine, middle);
    engine->rows[SQUARE] = build_pass(engine, &shape->rows, SQUARE);
    if (shape->form == FORM_RESIDENT)
        engine->resident = build(
            engine, (GpuKernelSpec){"resident", NULL, "", columns->threads, columns->registers}, 0,
            radix_set(columns) | radix_set(&shape->rows));
}

Engine *fused_engine_new(const Plan *plan, unsigned n_registers, const char *cache_dir,
                         GError **error)
{
    static const TransformOps ops = {fused_square, fused_multiply, NULL, 3};
    FusedEngine *engine = g_new0(FusedEngine, 1);
    engine->shape = plan->shape;
    const uint32_t tiles = shape_groups(&plan->shape, PASS_COLUMNS);
    transform_init(&engine->base, &ops, plan,
                   (RunLayout){plan->shape.columns.radices[0], tiles, tiles}, n_registers,
                   cache_dir);
    make_buffers(engine);
    make_kernels(engine);
    return transform_ready(&engine->base, error);
}
