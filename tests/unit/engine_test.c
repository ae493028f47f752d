/* One suite for all engines, against GMP's own modular arithmetic and the known residues. */
#include "engine/engine.h"
#include "engine/lengths.h"

#include "engine/choice.h"
#include "engine/kinds.h"
#include "support.h"

#define REGISTERS 3

/* An engine with a number type. */
typedef struct {
    const char *name;
    const EngineKind *engine;
    NumberType numbers;
} Kind;

static const Kind fused = {"fused", &fused_engine, {false, 0}},
                  no_fp64 = {"no-fp64", &fused_engine, {true, 2}},
                  clfft = {"clfft", &clfft_engine, {false, 0}},
                  gmp = {"gmp", &gmp_engine, {false, 0}};

static Plan make_plan(const Kind *kind, uint32_t p, uint32_t length, const GpuLimits *limits)
{
    Plan plan = {
        .engine = kind->engine, .p = p, .numbers = kind->numbers, .device = support_device()};
    plan.limits = limits ? *limits : plan.device->native;
    if (length)
        assert_succeeds(plan_force, &plan, length);
    else
        assert_succeeds(plan_choose, &plan, 0);
    return plan;
}

static Engine *open_engine(Plan plan)
{
    g_autoptr(GError) error = NULL;
    Engine *engine = engine_new(&plan, REGISTERS, NULL, &error);
    g_assert_no_error(error);
    return engine;
}

static void assert_holds(Engine *engine, unsigned reg, mpz_srcptr expected)
{
    g_auto(Number) value;
    mpz_init(value);
    assert_succeeds(engine_read, engine, reg, value);
    assert_numbers_equal(value, expected);
}

static void model_multiply(mpz_ptr x, mpz_srcptr factor, int addend, uint32_t p)
{
    g_auto(Number) other;
    mpz_init_set_si(other, addend);
    mpz_addmul(other, x, factor);
    mersenne_modulus(x, p);
    mpz_mod(x, other, x);
}

static void check_chain(Engine *engine, mpz_t *model, unsigned reg, unsigned factor, uint32_t p)
{
    ProductKind steps[3];
    const uint32_t count = 1 + support_random(G_N_ELEMENTS(steps));
    g_auto(Number) first;
    mpz_init_set(first, model[factor]);
    for (uint32_t i = 0; i < count; i++) {
        steps[i] = i == count / 2 || support_random(2) ? PRODUCT_MULTIPLY : PRODUCT_SQUARE;
        model_multiply(model[reg], steps[i] == PRODUCT_SQUARE ? model[reg] : first, 0, p);
    }
    assert_succeeds(engine_chain, engine, reg, factor, steps, count);
}

/* Steps go through the operations in turn; two steps only square. */
static void check_operations(Plan plan, unsigned steps)
{
    g_autoptr(Engine) engine = open_engine(plan);
    mpz_t model[REGISTERS];
    for (unsigned reg = 0; reg < REGISTERS; reg++) {
        mpz_init(model[reg]);
        mersenne_random(model[reg], plan.p, support_random(UINT32_MAX));
        assert_succeeds(engine_write, engine, reg, model[reg], support_random(plan.p));
    }
    for (unsigned step = 0; step < steps; step++) {
        const unsigned reg = support_random(REGISTERS), other = support_random(REGISTERS);
        if (step % 4 < 2) {
            const int addend = (int)support_random(5) - 2;
            const uint32_t count = step ? 1 + support_random(3) : 3;
            assert_succeeds(engine_square, engine, reg, addend, count);
            for (uint32_t i = 0; i < count; i++)
                model_multiply(model[reg], model[reg], addend, plan.p);
        } else if (step % 4 == 2) {
            check_chain(engine, model, reg, other, plan.p);
        } else {
            assert_succeeds(engine_copy, engine, reg, other);
            mpz_set(model[reg], model[other]);
        }
        assert_holds(engine, reg, model[reg]);
    }
    for (unsigned reg = 0; reg < REGISTERS; reg++) {
        assert_holds(engine, reg, model[reg]);
        mpz_clear(model[reg]);
    }
}

static void test_operations(const void *kind)
{
    check_operations(make_plan(kind, 19937, 0, NULL), 200);
    check_operations(make_plan(kind, 1398269, 0, NULL), 8);
}

/* From a tight fit down to a tiny fraction of a bit a word. */
static void test_long_lengths(const void *kind)
{
    static const uint32_t exponents[] = {15361, 15359, 8209, 8191, 4099, 1031, 521, 61, 3};
    for (size_t i = 0; i < G_N_ELEMENTS(exponents); i++)
        check_operations(make_plan(kind, exponents[i], 1024, NULL), 40);
    check_operations(make_plan(kind, 9973, 72 * 1024, NULL), 2);
}

static void check_known_rows(const void *kind, const char *test, unsigned start, int addend)
{
    g_autoptr(GArray) rows = support_known_rows(test);
    for (unsigned i = 0; i < rows->len; i++) {
        const KnownRow row = g_array_index(rows, KnownRow, i);
        if (row.p == 1398269 ? row.iteration > 100 : row.p > 41000 || row.iteration > 1000)
            continue;
        g_autoptr(Engine) engine = open_engine(make_plan(kind, row.p, 0, NULL));
        g_auto(Number) value;
        mpz_init_set_ui(value, start);
        assert_succeeds(engine_write, engine, 0, value, support_random(row.p));
        assert_succeeds(engine_square, engine, 0, addend, row.iteration);
        assert_succeeds(engine_read, engine, 0, value);
        g_assert_cmphex(mersenne_res64(value), ==, row.res64);
    }
}

static void test_known_residues(const void *kind)
{
    check_known_rows(kind, "ll", 4, -2);
    check_known_rows(kind, "prp", 3, 0);
}

/* Carries that run the whole way round, and the subtraction at both ends of the number. */
static void test_edge_values(const void *kind)
{
    const uint32_t p = 19937, shifts[] = {0, 1, p / 2, p / 2 + 1, p - 1};
    g_autoptr(Engine) engine = open_engine(make_plan(kind, p, 0, NULL));
    g_auto(Number) value;
    mpz_init(value);
    for (long small = -3; small <= 3; small++) {
        for (size_t i = 0; i < G_N_ELEMENTS(shifts); i++) {
            mpz_set_si(value, small);
            mersenne_reduce(value, p);
            assert_succeeds(engine_write, engine, 0, value, shifts[i]);
            assert_succeeds(engine_square, engine, 0, -2, 1);
            model_multiply(value, value, -2, p);
            assert_holds(engine, 0, value);
        }
    }
}

/* Words of one sign do not cancel, so as they grow the square goes from exact to impossible. */
static void test_worst_words(const void *kind)
{
    const Plan usual = make_plan(kind, 1398269, 0, NULL);
    const uint32_t length = usual.length, p = length_max_exponent(&usual, length);
    g_auto(Number) value;
    mpz_init(value);
    unsigned exact = 0, refused = 0;
    for (uint32_t bits = p / length - 6; bits < p / length; bits++) {
        mpz_set_ui(value, 0);
        for (uint64_t n = 0; n < length; n++)
            for (uint32_t bit = 0; bit < bits; bit++)
                mpz_setbit(value, (n * p + length - 1) / length + bit);
        g_autoptr(Engine) engine = open_engine(make_plan(kind, p, length, NULL));
        g_autoptr(GError) error = NULL;
        assert_succeeds(engine_write, engine, 0, value, 0);
        if (engine_square(engine, 0, 0, 1, &error)) {
            model_multiply(value, value, 0, p);
            assert_holds(engine, 0, value);
            exact++;
        } else {
            g_assert_error(error, LLCL_ERROR, LLCL_ERROR_ROUNDOFF);
            refused++;
        }
    }
    g_assert_true(exact > 0 && refused > 0);
}

/* Words take 31 or 32 bits, so digits fill their ints. Digits at either end of their range make the
 * longest carries, and a residue of all ones or with a single digit has a constant spectrum. */
static void test_full_words(void)
{
    const uint32_t length = 1024, p = 32 * length - 1;
    g_autoptr(Engine) engine = open_engine(make_plan(&no_fp64, p, length, NULL));
    g_auto(Number) value;
    mpz_init(value);
    for (unsigned round = 0; round < 400; round++) {
        mpz_set_ui(value, 0);
        for (uint32_t words = 1 + support_random(round % 2 ? 3 : 200); words; words--)
            mpz_setbit(value, support_random(length) * 32 + 31);
        mpz_sub_ui(value, value, support_random(3));
        if (support_random(2))
            mpz_neg(value, value);
        mersenne_reduce(value, p);
        const int addend = (int)support_random(5) - 2;
        assert_succeeds(engine_write, engine, 0, value, round % 3 ? 0 : support_random(p));
        assert_holds(engine, 0, value);
        assert_succeeds(engine_square, engine, 0, addend, 2);
        for (int i = 0; i < 2; i++)
            model_multiply(value, value, addend, p);
        assert_holds(engine, 0, value);
    }
}

/* Where the exponent shares a factor with the length, many words have the same weight. */
static void test_composite_exponents(const void *kind)
{
    static const uint32_t exponents[] = {20 * 1024, 20 * 1024 - 512, 19998};
    for (size_t i = 0; i < G_N_ELEMENTS(exponents); i++)
        check_operations(make_plan(kind, exponents[i], 1024, NULL), 8);
}

/* Lanes of two sizes, which no plan has yet. */
static void test_double_beside_a_prime(void)
{
    Plan plan = make_plan(&no_fp64, 31003, 1024, NULL);
    plan.numbers = plan.shape.columns.numbers = plan.shape.rows.numbers = (NumberType){false, 1};
    check_operations(plan, 4);
}

/* Radices 8 and 16 are biased alike, which would raise the mean round-off by a seventh or more. */
static void test_bias_is_cancelled(const void *data)
{
    enum { SQUARINGS = 60 };
    const Kind *kind = data;
    const NumberType numbers = kind->numbers;
    Plan plan =
        make_plan(kind, numbers.single ? 8388001 : 5100011, 256 << 10, &support_device()->portable);
    const uint32_t threads = plan.limits.is_cpu ? 1 : 2 * WARP;
    plan.shape = (FusedShape){
        FORM_SPLIT,
        .columns = {PASS_COLUMNS,
                    3,
                    {8, 8, 8},
                    threads,
                    1,
                    .cached = numbers.single ? 1 : 2,
                    .numbers = numbers},
        .rows = {PASS_ROWS, 3, {16, 2, 8}, threads, 1, .cached = 2, .numbers = numbers}};
    g_autoptr(Engine) engine = open_engine(plan);
    g_auto(Number) value;
    mpz_init(value);
    mersenne_random(value, plan.p, 1);
    assert_succeeds(engine_write, engine, 0, value, 0);
    double sum = 0;
    for (int i = 0; i < SQUARINGS; i++) {
        assert_succeeds(engine_square, engine, 0, -2, 1);
        sum += engine_take_roundoff(engine);
    }
    g_assert_cmpfloat(sum / SQUARINGS, <, numbers.single ? 0.075 : 0.165);
}

/* The shapes that GPUs get, with many work-items in a group. */
typedef struct {
    const char *name;
    const Kind *kind;
    uint32_t length, local_kib, group_size;
    unsigned middles, steps;
    bool halved;
} GpuCase;

static const GpuCase gpu_cases[] = {
    {"/small/gpu", &fused, 2048, 32, 256, 0, 3, false},
    {"/small/halved-odd", &fused, 15 * 256, 32, 64, 0, 2, true},
    {"/small/no-fp64", &no_fp64, 10 << 10, 32, 256, 0, 3, false},
    {"/fused/gpu/radix-7", &fused, 56 << 10, 32, 256, 0, 2, false},
    {"/fused/gpu/radix-11", &fused, 11 << 10, 64, 256, 0, 2, false},
    {"/fused/gpu/radix-13-middle", &fused, 104 << 10, 2, 64, 1, 2, true},
    {"/no-fp64/gpu/middle", &no_fp64, 420 << 10, 8, 64, 1, 2, true},
};

static Plan gpu_plan(const GpuCase *model)
{
    const uint64_t bytes = (uint64_t)model->length * numbers_word_bytes(model->kind->numbers);
    const GpuLimits limits = {.memory_bytes = 1 << 30,
                              .buffer_bytes = model->halved ? bytes / 2 : bytes,
                              .local_bytes = model->local_kib << 10,
                              .group_size = model->group_size,
                              .units = 8,
                              .unit_local_bytes = 64 << 10,
                              .family = gpu_nvidia};
    const uint32_t bits = model->kind->numbers.primes ? 31 : 19;
    return make_plan(model->kind, bits * model->length + 1, model->length, &limits);
}

static void test_gpu_shape(const void *data)
{
    const GpuCase *model = data;
    const Plan plan = gpu_plan(model);
    g_assert_cmpuint(plan.shape.columns.threads, >=, WARP);
    g_assert_cmpuint(plan.shape.n_middles, ==, model->middles);
    g_assert_true(plan.shape.halved == model->halved);
    check_operations(plan, model->steps);
}

static void test_small_clfft(void)
{
    check_operations(make_plan(&clfft, 19937, 0, NULL), 3);
}

static void test_doubled_columns(void)
{
    Plan plan = gpu_plan(&gpu_cases[0]);
    plan.shape.columns =
        (Pass){PASS_COLUMNS, 2, {4, 16}, 2 * WARP, 1, .cached = 2, .doubled = true};
    plan.shape.rows = (Pass){PASS_ROWS, 2, {4, 4}, WARP, 1, .cached = 1};
    check_operations(plan, 3);
}

/* Columns with idle work-items, and rows in several rounds. */
static void test_tiles_in_parts(const void *column_halvings)
{
    const uint8_t halvings = (uint8_t)GPOINTER_TO_UINT(column_halvings);
    Plan plan = gpu_plan(&gpu_cases[0]);
    plan.shape.columns = (Pass){
        PASS_COLUMNS, 2, {4, 16}, WARP, 1, .cached = 2, .padded = true, .halvings = halvings};
    plan.shape.rows =
        (Pass){PASS_ROWS, 2, {2, 8}, 8, 1, .cached = 1, .padded = true, .halvings = 3 - halvings};
    check_operations(plan, halvings == 1 ? 1 : 3);
}

static void test_two_middles(void)
{
    Plan plan = make_plan(&fused, 19937, 1024, &support_device()->portable);
    plan.shape.n_middles = 2;
    plan.shape.middles[0] = 5;
    plan.shape.middles[1] = 3;
    plan.p = 15 * plan.p + 2;
    plan.length *= 15;
    check_operations(plan, 2);
}

/* With doubles, 16 column tiles, which is more than the rounds of a carry, and 33 row tiles. Primes
 * make three times the row groups, and take their jobs in pairs. */
static Plan plan_in_form(const Kind *kind, FusedForm form)
{
    const NumberType numbers = kind->numbers;
    Plan plan = make_plan(kind, numbers.primes ? 130003 : 77003, 4096, NULL);
    const uint32_t threads = plan.limits.is_cpu ? 1 : WARP;
    const uint8_t paired = numbers.primes ? 3 : 0;
    const Pass columns = {PASS_COLUMNS,
                          2,
                          {8, 8},
                          threads,
                          1,
                          .cached = numbers.primes ? 1 : 2,
                          .numbers = numbers,
                          .paired = paired};
    const Pass rows = {PASS_ROWS,       2, {8, 4}, threads, 1, .cached = 2, .numbers = numbers,
                       .paired = paired};
    plan.shape = (FusedShape){form, columns, rows, .early_groups = UINT16_MAX};
    return plan;
}

/* Two steps of the stream form, which is the most that check_operations puts in one launch. With
 * primes llcl uses only the other forms, whose groups are no more. */
#define GROUPS_AT_ONCE (3 * 33)

/* A CPU needs a thread for each group. One that lacks them must skip /forms by name. */
static void check_form(const Kind *kind, FusedForm form)
{
    const GpuLimits *limits = &support_device()->native;
    g_assert_cmpuint(limits->units, >=, limits->is_cpu ? GROUPS_AT_ONCE : 1);
    check_operations(plan_in_form(kind, form), 4);
}

static void test_form(const void *form)
{
    check_form(&fused, GPOINTER_TO_UINT(form));
}

static void test_form_without_doubles(const void *form)
{
    check_form(&no_fp64, GPOINTER_TO_UINT(form));
}

/* Few CPU threads cannot run groups that wait for each other. That must not hang or go unseen. */
static void test_waits_are_bounded(void)
{
    const Plan plan = plan_in_form(&fused, FORM_WAITING);
    g_autoptr(Engine) engine = open_engine(plan);
    g_auto(Number) value;
    mpz_init_set_ui(value, 4);
    assert_succeeds(engine_write, engine, 0, value, 77);
    g_autoptr(GError) error = NULL;
    if (engine_square(engine, 0, -2, 2, &error)) {
        mpz_set_ui(value, 194);
        assert_holds(engine, 0, value);
    } else {
        g_assert_error(error, LLCL_ERROR, LLCL_ERROR_CORRUPT);
    }
}

static void add(const Kind *kind, const char *name, GTestDataFunc function)
{
    g_autofree char *path = g_strdup_printf("/%s/%s", kind->name, name);
    g_test_add_data_func(path, kind, function);
}

int main(int argc, char **argv)
{
    support_init(&argc, &argv);
    const Kind *kinds[] = {&fused, &no_fp64, &clfft, &gmp};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const Kind *kind = kinds[i];
        add(kind, "operations", test_operations);
        add(kind, "long-lengths", test_long_lengths);
        add(kind, "known-residues", test_known_residues);
        add(kind, "edge-values", test_edge_values);
        add(kind, "composite-exponents", test_composite_exponents);
        if (kind->engine == &fused_engine)
            add(kind, "bias-is-cancelled", test_bias_is_cancelled);
        if (kind != &gmp)
            add(kind, "worst-words", test_worst_words);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(gpu_cases); i++)
        g_test_add_data_func(gpu_cases[i].name, &gpu_cases[i], test_gpu_shape);
    g_test_add_func("/small/doubled-columns", test_doubled_columns);
    g_test_add_data_func("/small/tiles-in-parts", GUINT_TO_POINTER(1), test_tiles_in_parts);
    g_test_add_data_func("/fused/tiles-in-other-parts", GUINT_TO_POINTER(2), test_tiles_in_parts);
    g_test_add_func("/small/clfft", test_small_clfft);
    g_test_add_func("/no-fp64/full-words", test_full_words);
    g_test_add_func("/fused/double-beside-a-prime", test_double_beside_a_prime);
    g_test_add_func("/fused/two-middles", test_two_middles);
    g_test_add_func("/fused/waits-are-bounded", test_waits_are_bounded);
    g_test_add_data_func("/forms/waiting", GUINT_TO_POINTER(FORM_WAITING), test_form);
    g_test_add_data_func("/forms/stream", GUINT_TO_POINTER(FORM_STREAM), test_form);
    g_test_add_data_func("/forms/resident", GUINT_TO_POINTER(FORM_RESIDENT), test_form);
    g_test_add_data_func("/forms/no-fp64/waiting", GUINT_TO_POINTER(FORM_WAITING),
                         test_form_without_doubles);
    g_test_add_data_func("/forms/no-fp64/resident", GUINT_TO_POINTER(FORM_RESIDENT),
                         test_form_without_doubles);
    return g_test_run();
}
