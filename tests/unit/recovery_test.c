/* The choice of plan after errors, on a made-up NVIDIA card that is never opened. */
#include "engine/kinds.h"
#include "run/recovery.h"
#include "support.h"

static unsigned blames;

static void count_blames(const char *message)
{
    blames += g_strrstr(message, "hardware") != NULL;
}

/* The card cannot be timed, so left to llcl it gets doubles. */
static Recovery start_with(Use fp64)
{
    static GpuDevice card;
    static Hardware hardware;
    const GpuLimits limits = {.memory_bytes = 1ULL << 34,
                              .buffer_bytes = 1ULL << 32,
                              .local_bytes = 49152,
                              .group_size = 1024,
                              .units = 100,
                              .unit_local_bytes = 98304,
                              .family = gpu_nvidia};
    card = (GpuDevice){.name = "card", .has_fp64 = true, .portable = limits, .native = limits};
    card.native.ptx = 90;
    hardware = (Hardware){&card, .fp64 = fp64};
    blames = 0;
    g_autoptr(Checkpoint) from = checkpoint_new(&(Checkpoint){.p = 1398269});
    Recovery recovery;
    assert_succeeds(recovery_init, &recovery, &hardware, count_blames, from, 1);
    return recovery;
}

static Recovery start(void)
{
    return start_with(USE_ALWAYS);
}

static void strike(Recovery *recovery, LlclError code, unsigned times, uint32_t iteration)
{
    g_autoptr(GError) failure = g_error_new_literal(LLCL_ERROR, (int)code, "a fault");
    for (unsigned i = 0; i < times; i++) {
        recovery_count(recovery, failure);
        g_assert_true(recovery_handle(recovery, failure, iteration, 0.5));
    }
}

/* Returns whether the plan changes there. */
static bool reach(Recovery *recovery, uint32_t iteration)
{
    recovery_note_progress(recovery, iteration, 0);
    return recovery_return(recovery);
}

static void test_passing_faults_keep_no_slow_plan(void)
{
    Recovery recovery = start();
    strike(&recovery, LLCL_ERROR_CORRUPT, 2, 1000);
    g_assert_cmpuint(recovery.plan.limits.ptx, ==, 0);
    g_assert_false(reach(&recovery, 900));
    g_assert_true(reach(&recovery, 1000));
    g_assert_cmpuint(recovery.plan.limits.ptx, ==, 90);
    g_assert_false(reach(&recovery, 2000) || recovery.proven.portable);
    g_assert_cmpuint(errors_unexplained(recovery.errors), ==, 2);
    g_assert_cmpuint(blames, ==, 1);
}

static void test_a_bad_plan_is_seldom_tried(void)
{
    Recovery recovery = start();
    for (uint32_t round = 1; round <= 2; round++) {
        strike(&recovery, LLCL_ERROR_CORRUPT, 2, 1000 * round);
        g_assert_true(reach(&recovery, 1000 * round) == (round == 1));
    }
    g_assert_cmpuint(recovery.plan.limits.ptx, ==, 0);
    g_assert_cmpuint(recovery.errors.repeated, ==, 4);
    g_assert_cmpuint(blames, ==, 0);
    recovery.return_us -= 10 * G_TIME_SPAN_MINUTE;
    g_assert_true(reach(&recovery, 3000));
}

static void test_a_return_that_fails_ends_no_test(void)
{
    Recovery recovery = start();
    strike(&recovery, LLCL_ERROR_CORRUPT, 2, 1000);
    g_assert_true(reach(&recovery, 1000));
    strike(&recovery, LLCL_ERROR_MEMORY, 2, 1000);
    g_assert_cmpuint(recovery.plan.limits.ptx, ==, 0);
}

static void test_jacobi_errors_are_a_streak_of_their_own(void)
{
    Recovery recovery = start();
    strike(&recovery, LLCL_ERROR_JACOBI, 1, 5000);
    strike(&recovery, LLCL_ERROR_CORRUPT, 1, 6000);
    g_assert_cmpuint(recovery.changes, ==, 0);
    strike(&recovery, LLCL_ERROR_JACOBI, 1, 5000);
    g_assert_true(recovery_note_progress(&recovery, 7000, 6000));
    g_assert_false(recovery_return(&recovery));
    g_assert_true(recovery.proven.portable);
}

/* The fused kernels with doubles come before clFFT, and neither is tried where doubles are ruled
 * out. */
static void test_doubles_stand_in_only_where_allowed(void)
{
    for (int allowed = 0; allowed < 2; allowed++) {
        Recovery recovery = start_with(allowed ? USE_AUTO : USE_NEVER);
        recovery.numbers = recovery.plan.numbers = NUMBERS_NO_FP64;
        strike(&recovery, LLCL_ERROR_DEVICE, 2, 0);
        g_assert_true(recovery.plan.numbers.single && recovery.plan.limits.ptx == 0);
        g_autoptr(GError) failure = g_error_new_literal(LLCL_ERROR, LLCL_ERROR_DEVICE, "no build");
        g_assert_true(recovery_handle(&recovery, failure, 0, 0) == allowed);
        g_assert_true(recovery.plan.engine == &fused_engine &&
                      recovery.plan.numbers.single != allowed);
    }
}

int main(int argc, char **argv)
{
    support_init(&argc, &argv);
    g_test_add_func("/recovery/passing-faults-keep-no-slow-plan",
                    test_passing_faults_keep_no_slow_plan);
    g_test_add_func("/recovery/a-bad-plan-is-seldom-tried", test_a_bad_plan_is_seldom_tried);
    g_test_add_func("/recovery/a-return-that-fails-ends-no-test",
                    test_a_return_that_fails_ends_no_test);
    g_test_add_func("/recovery/jacobi-errors-are-a-streak-of-their-own",
                    test_jacobi_errors_are_a_streak_of_their_own);
    g_test_add_func("/recovery/doubles-stand-in-only-where-allowed",
                    test_doubles_stand_in_only_where_allowed);
    return g_test_run();
}
