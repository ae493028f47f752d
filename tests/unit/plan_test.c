/* Every length gets a plan that fits the device, on models of cards that the tests cannot run. */
#include "engine/lengths.h"
#include "support.h"

#define GIB ((uint64_t)1 << 30)

static const GpuLimits hopper = {80 * GIB,  20 * GIB, 227 << 10, 1024, 132,
                                 228 << 10, 90,       true,      false};
static const GpuLimits gcn = {4 * GIB, GIB / 2, 32 << 10, 256, 36, 64 << 10, 0, false, false};
static const GpuLimits cpu = {16 * GIB, 4 * GIB, 1 << 20, 4096, 8, 1 << 20, 0, false, true};

static Plan plan_on(const GpuLimits *limits, EngineKind engine, uint32_t p)
{
    static const GpuDevice device = {.name = "a model"};
    return (Plan){.engine = engine, .p = p, .device = &device, .limits = *limits};
}

static void assert_pass_fits(const Pass *pass, const GpuLimits *limits)
{
    g_assert_cmpuint(pass->threads, <=, limits->group_size);
    g_assert_cmpuint(pass_local_bytes(pass), <=, limits->local_bytes);
    g_assert_true(limits->ptx || (pass->teams == 1 && pass->registers == 0));
}

static void test_every_length(const void *data)
{
    const GpuLimits *limits = data;
    uint32_t last = 1024;
    for (uint32_t length = last; length; length = length_at_least(ENGINE_FUSED, length + 1)) {
        g_assert_cmpfloat(length, <=, 1.13 * last);
        last = length;
        Plan plan = plan_on(limits, ENGINE_FUSED, 10 * length);
        assert_succeeds(plan_force, &plan, length);
        g_assert_cmpuint(plan.length, ==, length);
        g_assert_cmpuint(shape_points(&plan.shape), ==, length / 2);
        assert_pass_fits(&plan.shape.columns, limits);
        assert_pass_fits(&plan.shape.rows, limits);
        g_assert_true(limits->can_wait || plan.shape.form == FORM_SPLIT);
        assert_succeeds(plan_check_memory, &plan, 1);
    }
    g_assert_cmpuint(length_max_exponent(ENGINE_FUSED, last), >=, MAX_EXPONENT);
}

static void test_chosen_length_is_safe(void)
{
    for (unsigned round = 0; round < 60; round++) {
        const uint32_t p = round < 2 ? MAX_EXPONENT : 20000 + support_random(1U << (1 + round / 2));
        Plan plan = plan_on(&hopper, round % 2 ? ENGINE_FUSED : ENGINE_CLFFT, p);
        assert_succeeds(plan_choose, &plan, 0);
        g_assert_cmpuint(length_max_exponent(plan.engine, plan.length), >=, p);
        g_assert_cmpfloat(length_max_exponent(plan.engine, plan.length), <, 1.5 * p);
    }
}

static void test_too_little_memory(void)
{
    Plan plan = plan_on(&gcn, ENGINE_FUSED, 147000011);
    assert_succeeds(plan_choose, &plan, 0);
    plan.limits.memory_bytes = 64 << 20;
    g_autoptr(GError) error = NULL;
    g_assert_false(plan_check_memory(&plan, 1, &error));
    g_assert_error(error, LLCL_ERROR, LLCL_ERROR_MEMORY);
}

int main(int argc, char **argv)
{
    support_init(&argc, &argv);
    g_test_add_data_func("/plan/every-length/hopper", &hopper, test_every_length);
    g_test_add_data_func("/plan/every-length/gcn", &gcn, test_every_length);
    g_test_add_data_func("/plan/every-length/cpu", &cpu, test_every_length);
    g_test_add_func("/plan/chosen-length-is-safe", test_chosen_length_is_safe);
    g_test_add_func("/plan/too-little-memory", test_too_little_memory);
    return g_test_run();
}
