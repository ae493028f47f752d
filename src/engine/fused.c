/* The fused engine's host: builds the kernels of cl/fused for a shape, and launches them. */
#include "engine/fused_fit.h"
#include "engine/fused_planner.h"
#include "engine/fused_tables.h"
#include "engine/transform.h"
#include "kernel_sources.h"

/* The kernels' variants, as in cl/fused/columns.cl and rows.cl. */
typedef enum { THROUGH, FROM_REGISTER, TO_REGISTER, N_ROUTES } Route;
typedef enum { SQUARE, KEEP, MULTIPLY, N_PRODUCTS } Product;

/* In each half of a wide carry too. */
#define NO_CARRY 0x80000000U

/* The most steps between two calls of gpu_pace, except in the resident form. */
#define PACE 32

/* A launch of several steps has at most so many words in all lanes, with its waits counted as
 * words too. That takes an H100 under 4 ms, so a card 100 times slower stays far from the 2 s at
 * which a display's driver resets it. */
#define LAUNCH_WORDS (1U << 28)
#define STEP_WAIT_WORDS (1U << 19)

typedef struct {
    Transform base;
    FusedShape shape;
    GpuBuffer *matrix[2], *kept[2], *mailbox;
    GpuBuffer *column_roots, *middle_roots[MAX_MIDDLES], *row_roots, *row_starts, *row_factors;
    GpuKernel *columns[N_ROUTES], *middles[MAX_MIDDLES][2], *rows[N_PRODUCTS];
    GpuKernel *many[N_PRODUCTS]; /* The stream or resident kernel; not for KEEP. */
} FusedEngine;

static Tables tables_of(const FusedEngine *engine)
{
    return (Tables){&engine->shape, &engine->base.numbers, engine->base.layout};
}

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

/* Kernels that run now and then need not leave room for as many groups. */
static uint32_t register_cap(const FusedEngine *engine, const Pass *pass, bool is_rare)
{
    return is_rare ? fit_registers_loose(&engine->base.base.plan.limits, pass) : pass->registers;
}

static GpuKernel *build_pass(FusedEngine *engine, const Pass *pass, unsigned variant)
{
    const char *name = pass->kind == PASS_ROWS ? "rows" : "columns";
    const FusedShape *shape = &engine->shape;
    const bool is_usual = pass->kind == PASS_ROWS ? variant == SQUARE
                                                  : variant == THROUGH || shape->form == FORM_SPLIT;
    const bool is_rare = !is_usual || shape_is_tagged(shape);
    const uint32_t registers = register_cap(engine, pass, is_rare);
    return build(engine, (GpuKernelSpec){name, NULL, "", pass->threads, registers}, variant,
                 radix_set(pass));
}

static void build_many(FusedEngine *engine, Product product)
{
    const FusedShape *shape = &engine->shape;
    const bool streams = shape->form == FORM_STREAM;
    /* With more registers, the resident kernel's groups would not all fit. */
    const GpuKernelSpec spec = {
        streams ? "stream" : "resident", NULL, "", shape->columns.threads,
        register_cap(engine, &shape->columns, streams && product != SQUARE)};
    engine->many[product] =
        build(engine, spec, product, radix_set(&shape->columns) | radix_set(&shape->rows));
}

static void build_middle(FusedEngine *engine, unsigned middle)
{
    const FusedShape *shape = &engine->shape;
    g_autofree char *options =
        g_strdup_printf(" -DMIDDLE_RADIX=%u -DMIDDLE_BLOCKS=%u", shape->middles[middle],
                        middle ? shape->middles[0] : 1);
    const GpuKernelSpec spec = {"middle", NULL, options, engine->base.threads,
                                fit_registers_ample(&engine->base.base.plan.limits)};
    engine->middle_roots[middle] =
        monitor_add_table(&engine->base.monitor, tables_middle_roots(tables_of(engine), middle));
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
                     transform_steps(base), GPU_VALUE(addend));
}

static void run_middle(FusedEngine *engine, unsigned middle, bool inverse)
{
    const size_t jobs = (size_t)shape_points(&engine->shape) / engine->shape.middles[middle] *
                        numbers_lanes(engine->base.numbers.type);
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

/* A run of steps, each of which finishes one product and starts the next. */
typedef struct {
    uint32_t count;
    uint32_t multiplies; /* A bit for each step; 0 if there are over PACE steps. */
    int factor;          /* The first step adds factor * 2^bit. */
    uint32_t bit;
} Stretch;

static Addend stretch_addend(const FusedEngine *engine, Stretch stretch, uint32_t step)
{
    const WordLayout layout = engine->base.layout;
    return weights_addend(layout, stretch.factor,
                          mersenne_shift_after(stretch.bit, step, layout.p));
}

static void run_many(FusedEngine *engine, Stretch stretch, size_t groups, GpuArg addends,
                     uint32_t number)
{
    Transform *base = &engine->base;
    transform_launch(base, engine->many[stretch.multiplies ? MULTIPLY : SQUARE], groups,
                     GPU_BUFFER(engine->matrix[0]), GPU_BUFFER(engine->column_roots),
                     GPU_BUFFER(engine->row_roots), GPU_BUFFER(engine->row_factors),
                     GPU_BUFFER(engine->row_starts), GPU_BUFFER(base->weights),
                     GPU_BUFFER(engine->mailbox), transform_steps(base), addends, GPU_VALUE(number),
                     GPU_VALUE(stretch.multiplies), GPU_BUFFER(engine->kept[0]),
                     GPU_BUFFER(engine->kept[1]));
}

static void run_stream(FusedEngine *engine, Stretch stretch)
{
    Monitor *monitor = &engine->base.monitor;
    Addend addends[PACE] = {0};
    for (uint32_t i = 0; i < stretch.count; i++)
        addends[i] = stretch_addend(engine, stretch, i);
    const uint32_t groups = stretch.count * (shape_groups(&engine->shape, PASS_COLUMNS) +
                                             shape_groups(&engine->shape, PASS_ROWS));
    run_many(engine, stretch, groups, GPU_VALUE(addends), monitor->streamed);
    monitor->streamed += groups;
}

static void run_step(FusedEngine *engine, const Register *reg, Addend addend, Product product)
{
    if (engine->shape.form == FORM_WAITING) {
        run_columns(engine, THROUGH, reg, addend);
    } else {
        run_columns(engine, TO_REGISTER, reg, addend);
        run_columns(engine, FROM_REGISTER, reg, addend);
    }
    run_product(engine, product);
}

/* Queues a few milliseconds of the stretch, and returns how many steps that is. */
static uint32_t run_onwards(FusedEngine *engine, const Register *reg, Stretch stretch)
{
    const FusedShape *shape = &engine->shape;
    const uint32_t words = engine->base.layout.length * numbers_lanes(shape->rows.numbers);
    const uint32_t most = MAX(LAUNCH_WORDS / (words + STEP_WAIT_WORDS), 1);
    stretch.count = MIN(stretch.count, shape->form == FORM_RESIDENT ? most : MIN(most, PACE));
    const Addend first = stretch_addend(engine, stretch, 0);
    if (shape->form == FORM_RESIDENT)
        run_many(engine, stretch,
                 MAX(shape_groups(shape, PASS_COLUMNS), shape_groups(shape, PASS_ROWS)),
                 GPU_VALUE(first), stretch.count);
    else if (shape->form == FORM_STREAM)
        run_stream(engine, stretch);
    else
        for (uint32_t i = 0; i < stretch.count; i++)
            run_step(engine, reg, stretch_addend(engine, stretch, i),
                     stretch.multiplies >> i & 1 ? MULTIPLY : SQUARE);
    return stretch.count;
}

static void fused_square(Transform *transform, const Register *reg, int addend, uint32_t bit,
                         uint32_t count)
{
    FusedEngine *engine = (FusedEngine *)transform;
    run_columns(engine, FROM_REGISTER, reg, (Addend){0});
    run_product(engine, SQUARE);
    for (uint32_t started = 1; started < count && gpu_ok(transform->gpu);) {
        const uint32_t more = run_onwards(engine, reg, (Stretch){count - started, 0, addend, bit});
        bit = mersenne_shift_after(bit, more, transform->layout.p);
        started += more;
        if (started < count)
            gpu_pace(transform->gpu);
    }
    run_columns(engine, TO_REGISTER, reg, weights_addend(transform->layout, addend, bit));
}

/* Only tests that multiply pay for these. */
static void prepare_chains(FusedEngine *engine)
{
    const FusedShape *shape = &engine->shape;
    const size_t tile_bytes =
        4 * (size_t)pass_length(&shape->rows) * numbers_word_bytes(shape->rows.numbers);
    for (unsigned i = 0; i < 2; i++)
        engine->kept[i] = gpu_buffer_new(
            engine->base.gpu, (pass_tiles(&shape->rows, shape_points(shape)) + 1) / 2 * tile_bytes,
            NULL);
    engine->rows[KEEP] = build_pass(engine, &shape->rows, KEEP);
    engine->rows[MULTIPLY] = build_pass(engine, &shape->rows, MULTIPLY);
    if (shape_is_tagged(shape))
        build_many(engine, MULTIPLY);
}

static void fused_chain(Transform *transform, const Register *reg, const Register *factor,
                        const ProductKind *steps, uint32_t count)
{
    FusedEngine *engine = (FusedEngine *)transform;
    if (!engine->rows[MULTIPLY])
        prepare_chains(engine);
    run_columns(engine, FROM_REGISTER, factor, (Addend){0});
    run_product(engine, KEEP);
    run_columns(engine, FROM_REGISTER, reg, (Addend){0});
    run_product(engine, steps[0] == PRODUCT_SQUARE ? SQUARE : MULTIPLY);
    for (uint32_t started = 1; started < count;) {
        Stretch stretch = {.count = MIN(count - started, PACE)};
        for (uint32_t i = 0; i < stretch.count; i++)
            stretch.multiplies |= (uint32_t)(steps[started + i] == PRODUCT_MULTIPLY) << i;
        started += run_onwards(engine, reg, stretch);
    }
    run_columns(engine, TO_REGISTER, reg, (Addend){0});
}

static void make_buffers(FusedEngine *engine)
{
    Transform *base = &engine->base;
    const FusedShape *shape = &engine->shape;
    const NumberType type = base->numbers.type;
    const size_t words = base->layout.length;
    const size_t bytes = words * numbers_word_bytes(type) / (shape->halved ? 2 : 1);
    base->scratch = engine->matrix[0] = gpu_buffer_new(base->gpu, bytes, NULL);
    engine->matrix[1] = shape->halved ? gpu_buffer_new(base->gpu, bytes, NULL) : NULL;
    if (shape->form != FORM_SPLIT) {
        engine->mailbox = gpu_buffer_new(base->gpu, words / 4 * numbers_carry_bytes(type), NULL);
        gpu_fill(base->gpu, engine->mailbox, NO_CARRY);
    }
}

static void make_tables(FusedEngine *engine, RunLayout runs)
{
    Transform *base = &engine->base;
    const FusedShape *shape = &engine->shape;
    const Tables tables = tables_of(engine);
    const long double gain = base->gain * tables_gain(tables);
    g_autoptr(GArray) folded = tables_folded_phases(tables);
    base->weights = monitor_add_table(
        &base->monitor, pass_folds_weights(&shape->columns)
                            ? weights_folded_table(&base->numbers, base->layout, runs, gain, folded)
                            : weights_stepped_table(base->layout, runs, gain));
    GArray *starts, *factors;
    tables_rows(tables, base->scale, &starts, &factors);
    engine->row_starts = monitor_add_table(&base->monitor, starts);
    engine->row_factors = monitor_add_table(&base->monitor, factors);
    engine->row_roots = monitor_add_table(&base->monitor, tables_pass_roots(tables, &shape->rows));
    engine->column_roots =
        monitor_add_table(&base->monitor, tables_pass_roots(tables, &shape->columns));
}

static void make_kernels(FusedEngine *engine)
{
    const FusedShape *shape = &engine->shape;
    for (Route route = shape->form == FORM_WAITING ? THROUGH : FROM_REGISTER; route < N_ROUTES;
         route++)
        engine->columns[route] = build_pass(engine, &shape->columns, route);
    for (unsigned middle = 0; middle < shape->n_middles; middle++)
        build_middle(engine, middle);
    engine->rows[SQUARE] = build_pass(engine, &shape->rows, SQUARE);
    if (shape_is_tagged(shape))
        build_many(engine, SQUARE);
}

static Engine *fused_open(const Plan *plan, const char *cache_dir, GError **error)
{
    static const TransformOps ops = {fused_square, fused_chain, NULL, 3};
    FusedEngine *engine = g_new0(FusedEngine, 1);
    engine->shape = plan->shape;
    const uint32_t tiles = shape_column_tiles(&plan->shape);
    const Pass *columns = &plan->shape.columns;
    const RunLayout runs = {columns->radices[0], tiles, tiles, pass_wraps(columns)};
    transform_init(&engine->base, &ops, plan, runs, cache_dir);
    make_buffers(engine);
    make_tables(engine, runs);
    make_kernels(engine);
    return transform_ready(&engine->base, error);
}

const EngineKind fused_engine = {"fused", fused_open, true, planner_shapes};
