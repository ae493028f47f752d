/* Every length gets a plan that fits the device, on models of cards that the tests cannot run. */
#include "engine/choice.h"
#include "engine/kinds.h"
#include "engine/lengths.h"
#include "engine/rates.h"
#include "engine/tuning.h"
#include "planning/contest.h"
#include "planning/tuner.h"
#include "support.h"

#define GIB ((uint64_t)1 << 30)

/* main gives each its family. */
static GpuLimits hopper = {80 * GIB, 20 * GIB, 227 << 10,        1024, 132, 228 << 10,
                           90,       true,     .may_spill = true};
static GpuLimits geforce = {12 * GIB, 3 * GIB, 48 << 10, 1024, 28, 100 << 10, 86, .can_wait = true};
static GpuLimits gcn = {4 * GIB, GIB / 2, 32 << 10, 256, 36, .unit_local_bytes = 64 << 10};
static GpuLimits cpu = {16 * GIB, 4 * GIB, 1 << 20, 4096, 8, 1 << 20, .is_cpu = true};

static Plan plan_on(const GpuLimits *limits, const EngineKind *engine, uint32_t p)
{
    static const GpuDevice device = {.name = "a model"};
    return (Plan){.engine = engine, .p = p, .device = &device, .limits = *limits};
}

static void assert_pass_fits(const Pass *pass, const GpuLimits *limits)
{
    g_assert_cmpuint(pass->threads, <=, limits->group_size);
    g_assert_cmpuint(pass_local_bytes(pass), <=, limits->local_bytes);
    g_assert_true(limits->ptx || pass->teams == 1);
    g_assert_true(limits->is_cpu || pass->threads % limits->family.warp == 0);
    g_assert_cmpuint(pass->registers * limits->family.least_warps, <=, limits->family.registers);
    g_assert_cmpuint(pass_job_points(pass), <=, MAX_HELD_POINTS);
}

static void check_every_length(const GpuLimits *limits, NumberType numbers)
{
    Plan plan = plan_on(limits, &fused_engine, 0);
    plan.numbers = numbers;
    uint32_t last = 1024;
    for (uint32_t length = last; length; length = length_at_least(&plan, length + 1)) {
        const double gap = !numbers.primes                                 ? 1.13
                           : length_max_exponent(&plan, length) > 10500000 ? 1.07
                                                                           : 1.25;
        g_assert_cmpfloat(length, <=, gap * last);
        g_assert_cmpuint(numbers_modulus(numbers, length), >, 0);
        last = length;
        plan.p = 10 * length;
        assert_succeeds(plan_force, &plan, length);
        g_assert_cmpuint(plan.length, ==, length);
        g_assert_cmpuint(shape_points(&plan.shape), ==, length / 2);
        assert_pass_fits(&plan.shape.columns, limits);
        assert_pass_fits(&plan.shape.rows, limits);
        g_assert_cmpuint(shape_local_bytes(&plan.shape), <=, limits->local_bytes);
        g_assert_true(limits->can_wait || plan.shape.form == FORM_SPLIT);
        assert_succeeds(plan_check_memory, &plan, 1);
    }
    g_assert_cmpuint(length_max_exponent(&plan, last), >=, MAX_EXPONENT);
}

static void test_every_length(const void *limits)
{
    check_every_length(limits, NUMBERS_FP64);
    check_every_length(limits, NUMBERS_NO_FP64);
}

static void test_chosen_length_is_safe(void)
{
    for (unsigned round = 0; round < 90; round++) {
        const uint32_t p = round < 3 ? MAX_EXPONENT : 30000 + support_random(1U << (1 + round / 3));
        Plan plan = plan_on(&hopper, round % 3 ? &fused_engine : &clfft_engine, p);
        plan.numbers = round % 3 == 2 ? NUMBERS_NO_FP64 : NUMBERS_FP64;
        assert_succeeds(plan_choose, &plan, 0);
        g_assert_cmpuint(length_max_exponent(&plan, plan.length), >=, p);
        g_assert_cmpfloat(length_max_exponent(&plan, plan.length), <, 1.6 * p);
    }
}

static void test_forced_length_can_hold_the_words(void)
{
    Plan plan = plan_on(&hopper, &fused_engine, 32 * 1024);
    plan.numbers = NUMBERS_NO_FP64;
    assert_succeeds(plan_force, &plan, 1024);
    g_assert_cmpuint(plan.length, ==, 1280);
}

/* Times of a double and of an integer product, where a float takes 1. */
static void test_rates_decide_the_type(void)
{
    static const struct {
        double fp64, multiply;
        bool wants_doubles;
    } cards[] = {{2, 4, true},   {3, 4, true},   {8, 4, false},
                 {16, 8, false}, {64, 4, false}, {8, 32, true}};
    static const uint32_t exponents[] = {1398269, 82589933, 147000011, MAX_EXPONENT};
    for (size_t i = 0; i < G_N_ELEMENTS(cards); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(exponents); j++) {
            const Rates rates = {{1, cards[i].fp64, cards[i].multiply}};
            g_assert_true(rates_choose(&rates, exponents[j], 0).single != cards[i].wants_doubles);
        }
    /* At the length that doubles need, only much slower ones lose. */
    g_assert_false(rates_choose(&(Rates){{1, 8, 4}}, 82589933, 4608 << 10).single);
    g_assert_true(rates_choose(&(Rates){{1, 64, 4}}, 82589933, 4608 << 10).single);
}

/* What consumer cards allow a group is enough for two trips through memory. */
static void test_small_local_memory_needs_no_middle_stage(void)
{
    static const uint32_t exponents[] = {57885161, 82589933, 147000011};
    const GpuLimits *cards[] = {&geforce, &gcn};
    for (size_t i = 0; i < G_N_ELEMENTS(cards) * G_N_ELEMENTS(exponents); i++) {
        Plan plan = plan_on(cards[i % 2], &fused_engine, exponents[i / 2]);
        assert_succeeds(plan_choose, &plan, 0);
        g_assert_cmpuint(plan.shape.n_middles, ==, 0);
    }
}

static void test_rivals_are_unlike(void)
{
    Plan plan = plan_on(&gcn, &fused_engine, 20000000 + support_random(100000000));
    Contest *contest = contest_new(&plan);
    const Plan *leader = contest_best_by_model(contest, NULL), *rival;
    g_assert_true(leader->shape.form == FORM_SPLIT && !contest_best_by_model(contest, NULL));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(seen, shape_describe(&leader->shape));
    bool waits = false, has_other_length = false;
    for (unsigned i = 0; i < 6 && (rival = contest_rival_of(contest, leader)); i++) {
        g_assert_true(g_hash_table_add(seen, shape_describe(&rival->shape)));
        g_assert_cmpuint(length_max_exponent(rival, rival->length), >=, plan.p);
        waits |= rival->shape.form == FORM_WAITING;
        has_other_length |= rival->length != leader->length;
    }
    g_assert_true(waits && has_other_length);
    contest_free(contest);
}

static void test_only_long_jobs_tune(void)
{
    const GpuDevice card = {
        .name = "a model", .platform = "", .driver = "", .portable = gcn, .native = gcn};
    Hardware hardware = {&card, .cache_dir = support_path("cache")};
    const uint32_t p = 20996011;
    g_assert_cmpint(tuner_time_for(p, &hardware, 40 * G_TIME_SPAN_MINUTE), ==, 0);
    g_assert_cmpint(tuner_time_for(p, &hardware, G_TIME_SPAN_HOUR), ==, 36 * G_TIME_SPAN_SECOND);
    g_assert_cmpint(tuner_time_for(p, &hardware, G_TIME_SPAN_DAY), ==, 2 * G_TIME_SPAN_MINUTE);
    hardware.tunes = USE_NEVER;
    g_assert_cmpint(tuner_time_for(p, &hardware, G_TIME_SPAN_DAY), ==, 0);

    /* A plan on record is taken, even one whose groups wait, except after errors. */
    hardware.tunes = USE_AUTO;
    Plan plan;
    assert_succeeds(planning_default, &plan, p, &hardware);
    g_autoptr(GArray) plans = plan_candidates(&plan, BY_COUNT);
    assert_succeeds(tuning_store, &g_array_index(plans, Plan, plans->len - 1), hardware.cache_dir);
    g_assert_cmpint(tuner_time_for(p, &hardware, G_TIME_SPAN_DAY), ==, 0);
    assert_succeeds(planning_default, &plan, p, &hardware);
    g_assert_true(plan.shape.form == FORM_WAITING);
    assert_succeeds(planning_make, &plan, p, &hardware, plan.numbers,
                    (PlanChanges){.portable = true}, 1);
    g_assert_true(plan.shape.form == FORM_SPLIT);
}

static void test_too_little_memory(void)
{
    Plan plan = plan_on(&gcn, &fused_engine, 147000011);
    assert_succeeds(plan_choose, &plan, 0);
    plan.limits.memory_bytes = 64 << 20;
    g_autoptr(GError) error = NULL;
    g_assert_false(plan_check_memory(&plan, 1, &error));
    g_assert_error(error, LLCL_ERROR, LLCL_ERROR_MEMORY);
}

int main(int argc, char **argv)
{
    support_init(&argc, &argv);
    hopper.family = geforce.family = gpu_nvidia;
    gcn.family = gpu_gcn;
    cpu.family = gpu_unknown;
    g_test_add_data_func("/plan/every-length/hopper", &hopper, test_every_length);
    g_test_add_data_func("/plan/every-length/geforce", &geforce, test_every_length);
    g_test_add_data_func("/plan/every-length/gcn", &gcn, test_every_length);
    g_test_add_data_func("/plan/every-length/cpu", &cpu, test_every_length);
    g_test_add_func("/plan/chosen-length-is-safe", test_chosen_length_is_safe);
    g_test_add_func("/plan/forced-length-can-hold-the-words",
                    test_forced_length_can_hold_the_words);
    g_test_add_func("/plan/rates-decide-the-type", test_rates_decide_the_type);
    g_test_add_func("/plan/small-local-memory-needs-no-middle-stage",
                    test_small_local_memory_needs_no_middle_stage);
    g_test_add_func("/plan/rivals-are-unlike", test_rivals_are_unlike);
    g_test_add_func("/plan/only-long-jobs-tune", test_only_long_jobs_tune);
    g_test_add_func("/plan/too-little-memory", test_too_little_memory);
    return g_test_run();
}
