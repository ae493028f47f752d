/* Whole tests, with wrong values that no check inside an engine would notice.
 * The linker sends all calls of engine_square and engine_read through this file. */
#include "engine/engine.h"
#include "engine/kinds.h"
#include "jobs/ll.h"
#include "jobs/prp.h"
#include "planning/planning.h"
#include "run/run.h"
#include "run/sequence.h"
#include "store/folder.h"
#include "store/result.h"
#include "support.h"

#define P 9973
#define RES64 0x18157db4bc99e72a

static struct {
    uint32_t after;   /* Squarings until it strikes; 0 for never. */
    uint32_t again;   /* The same for each further strike. */
    uint32_t strikes; /* In all, or 0 for no limit. */
    void (*damage)(mpz_ptr value, uint32_t p);
    long value;
    uint32_t p, squarings;
    uint32_t bad_read, reads; /* Which read, from 1, gives a damaged copy. */

} fault;

static void set_value(mpz_ptr value, uint32_t p)
{
    mpz_set_si(value, fault.value);
    mersenne_reduce(value, p);
}

/* Picks one of the half of all values whose successors fail the Jacobi check. */
static void spoil_symbol(mpz_ptr value, uint32_t p)
{
    g_autoptr(Checkpoint) next =
        checkpoint_new(&(Checkpoint){.p = p, .task.kind = &ll_kind, .iteration = 1});
    g_auto(Number) factor;
    mpz_init(factor);
    do {
        mersenne_random(value, p, support_random(UINT32_MAX));
        mpz_set(next->residue, value);
        mersenne_square_add(next->residue, LL_ADDEND, 0, p);
    } while (ll_kind.passes_jacobi(next, factor));
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*): the linker's names. */
typeof(engine_square) __real_engine_square, __wrap_engine_square;
typeof(engine_read) __real_engine_read, __wrap_engine_read;

bool __wrap_engine_square(Engine *engine, unsigned reg, int addend, uint32_t count, GError **error)
{
    fault.squarings += count;
    if (fault.after && fault.after <= count) {
        g_auto(Number) value;
        mpz_init(value);
        assert_succeeds(__real_engine_square, engine, reg, addend, fault.after);
        assert_succeeds(engine_read, engine, reg, value);
        fault.damage(value, fault.p);
        assert_succeeds(engine_write, engine, reg, value, engine_shift(engine, reg));
        count -= fault.after;
        fault.after = --fault.strikes ? fault.again : 0;
    } else if (fault.after) {
        fault.after -= count;
    }
    return __real_engine_square(engine, reg, addend, count, error);
}

bool __wrap_engine_read(Engine *engine, unsigned reg, mpz_ptr value, GError **error)
{
    const bool done = __real_engine_read(engine, reg, value, error);
    if (++fault.reads == fault.bad_read)
        fault.damage(value, fault.p);
    return done;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

static void log_notice(const char *message)
{
    g_test_message("%s", message);
}

static bool never(void)
{
    return false;
}

static RunSetup setup_for(uint32_t p, uint32_t shift)
{
    fault.p = p;
    return (RunSetup){
        .request = {.p = p,
                    .task.kind = &ll_kind,
                    .fresh = true,
                    .shift = shift,
                    .last_iteration = TO_THE_END},
        .hardware.engine = &gmp_engine,
        .storage = {.dir = support_dir(), .results_path = support_path("results.txt"), .keep = 3},
        .timing.save_every = 1000,
        .checks = {.jacobi_interval_us = G_TIME_SPAN_HOUR, .watchdog_us = G_TIME_SPAN_HOUR},
        .observer = {.notice = log_notice, .should_stop = never}};
}

static ErrorCounts assert_right_result(RunSetup setup)
{
    g_auto(RunOutcome) outcome = run_to_end(&setup);
    g_assert_no_error(outcome.error);
    g_assert_cmpint(outcome.end, ==, RUN_FINISHED);
    g_assert_cmphex(mersenne_res64(outcome.state->residue), ==, RES64);
    return outcome.state->errors;
}

static void test_stuck_values(void)
{
    static const long values[] = {0, 2, -1, -2};
    for (size_t i = 0; i < 4 * G_N_ELEMENTS(values); i++) {
        fault = (typeof(fault)){
            .after = i & 2 ? 5000 : 5500, .damage = set_value, .value = values[i / 4]};
        g_assert_cmpuint(assert_right_result(setup_for(P, i & 1 ? 1234 : 0)).stuck, ==, 1);
        g_assert_cmpuint(fault.squarings, <=, P + 1000);
    }
}

static void test_zero_at_the_end_is_no_prime(void)
{
    fault = (typeof(fault)){.after = P - 2, .damage = set_value};
    g_assert_cmpuint(assert_right_result(setup_for(P, 1)).stuck, ==, 1);
}

static void set_root_of_two(mpz_ptr value, uint32_t p)
{
    mpz_ui_pow_ui(value, 2, (p + 1) / 2);
}

static void test_root_before_the_end_is_no_prime(void)
{
    fault = (typeof(fault)){.after = P - 3, .damage = set_root_of_two};
    g_assert_cmpuint(assert_right_result(setup_for(P, 1)).stuck, ==, 1);
}

/* From before every save that is kept, from among them, and from after the last. */
static void test_jacobi_failure_goes_back(void)
{
    static const uint32_t places[] = {17, 4500, 8500, P - 5};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        fault = (typeof(fault)){.after = places[i], .damage = spoil_symbol};
        g_assert_cmpuint(assert_right_result(setup_for(P, 99)).jacobi, ==, 1);
    }
}

static void test_retries_are_bounded(void)
{
    fault = (typeof(fault)){.after = 2500, .again = 1, .damage = set_value, .value = 2};
    const RunSetup setup = setup_for(P, 0);
    g_auto(RunOutcome) outcome = run_to_end(&setup);
    g_assert_cmpint(outcome.end, ==, RUN_FAILED);
    g_assert_error(outcome.error, LLCL_ERROR, LLCL_ERROR_CORRUPT);
    g_assert_cmpuint(outcome.state->iteration, >=, 2000);
}

/* Validation that was asked for ends the test; the automatic one goes back. */
static void test_validation(void)
{
    fault = (typeof(fault)){.after = 100, .damage = set_value, .value = 12345};
    RunSetup setup = setup_for(P, 5);
    setup.hardware = (Hardware){support_device(), &fused_engine, .cache_dir = NULL};
    g_assert_cmpuint(assert_right_result(setup).device, ==, 1);

    fault.after = 100;
    setup.checks.validation = USE_ALWAYS;
    g_auto(RunOutcome) outcome = run_to_end(&setup);
    g_assert_error(outcome.error, LLCL_ERROR, LLCL_ERROR_MISMATCH);
}

/* The second strikes as the first is being made good. */
static void test_passing_faults_keep_no_longer_length(void)
{
    RunSetup setup = setup_for(P, 5);
    setup.hardware = (Hardware){support_device(), &fused_engine, .cache_dir = NULL};
    setup.checks.validation = USE_NEVER;
    fault =
        (typeof(fault)){.after = 2500, .again = 1000, .strikes = 2, .damage = set_value, .p = P};
    g_auto(RunOutcome) outcome = run_to_end(&setup);
    g_assert_cmphex(mersenne_res64(outcome.state->residue), ==, RES64);
    g_assert_cmpuint(outcome.state->length, ==, 1024);
    g_assert_cmpuint(outcome.state->errors.stuck, ==, 2);
    g_assert_cmpuint(outcome.state->errors.repeated, ==, 0);
}

/* With room for four registers the proof has its full power; with three the test has none. */
static void test_proof_on_a_small_device(void)
{
    for (unsigned n_registers = 3; n_registers <= 4; n_registers++) {
        fault = (typeof(fault)){0};
        GpuDevice small = *support_device();
        RunSetup setup = setup_for(10007, 5);
        setup.hardware = (Hardware){&small, &fused_engine, .cache_dir = NULL};
        setup.request.task.kind = &prp_kind;
        setup.checks.validation = USE_NEVER;
        setup.storage.proof_power = 4;
        setup.storage.proof_bytes = UINT32_MAX;
        Plan plan;
        assert_succeeds(planning_default, &plan, setup.request.p, &setup.hardware);
        for (plan.limits.memory_bytes = 0; !plan_check_memory(&plan, n_registers, NULL);)
            plan.limits.memory_bytes += 1024;
        small.native.memory_bytes = small.portable.memory_bytes = plan.limits.memory_bytes;
        g_auto(RunOutcome) outcome = run_to_end(&setup);
        g_assert_no_error(outcome.error);
        const ProofRecord proof = outcome.state->result.proof;
        g_assert_cmpstr(proof.md5, ==, n_registers == 4 ? "a262b6cffa03662880aca28206f635ff" : "");
    }
}

static void flip_bit(mpz_ptr value, uint32_t p)
{
    mpz_combit(value, support_random(p));
    mersenne_reduce(value, p);
}

/* The places count the check's own squarings too, and the last ones fall in the last check. */
static void test_gerbicz_catches_any_bit(void)
{
    enum { SMALL = 2213 };
    RunSetup setup = setup_for(SMALL, 77);
    setup.request.task.kind = &prp_kind;
    setup.storage.dir = NULL;
    fault = (typeof(fault)){.p = SMALL};
    g_auto(RunOutcome) right = run_to_end(&setup);
    const uint32_t squarings = fault.squarings, reads = fault.reads;
    for (uint32_t i = 0; i < 100; i++) {
        fault = (typeof(fault)){.p = SMALL,
                                .damage = i % 10 ? flip_bit : set_value,
                                .after = i < 20 ? squarings - i : 1 + support_random(squarings)};
        g_auto(RunOutcome) outcome = run_to_end(&setup);
        g_assert_no_error(outcome.error);
        assert_numbers_equal(outcome.state->residue, right.state->residue);
        g_assert_cmpuint(outcome.state->errors.gerbicz, ==, fault.after == 0);
    }
    for (uint32_t read = 1; read <= reads; read++) {
        fault = (typeof(fault)){.p = SMALL, .damage = flip_bit, .bad_read = read};
        g_auto(RunOutcome) outcome = run_to_end(&setup);
        g_assert_no_error(outcome.error);
        assert_numbers_equal(outcome.state->residue, right.state->residue);
        g_assert_cmpuint(outcome.state->errors.gerbicz, ==, 1);
    }
}

/* A stop saves work that is not yet checked, and the next run must check it. */
static void test_gerbicz_covers_work_ahead(void)
{
    RunSetup setup = setup_for(10007, 5);
    setup.request.task.kind = &prp_kind;
    setup.request.fresh = false;
    setup.request.last_iteration = 5000;
    for (uint32_t is_damaged = 0; is_damaged < 2; is_damaged++) {
        fault =
            (typeof(fault)){.p = setup.request.p, .after = is_damaged * 100, .damage = flip_bit};
        g_autoptr(Checkpoint) start =
            job_start(setup.request.p, &setup.request.task, 5, NULL, NULL);
        Sequence sequence = sequence_new(start->task.kind, false, USE_AUTO, &setup.hardware);
        Plan plan = {.engine = &gmp_engine, .p = setup.request.p};
        assert_succeeds(sequence_open, &sequence, &plan, start, NULL);
        assert_succeeds(sequence_run, &sequence, 777, (Forecast){.squarings = 1875});
        g_autoptr(Checkpoint) stopped = sequence_suspend(&sequence, start, NULL);
        sequence_clear(&sequence);
        Folder *folder =
            folder_open(setup.storage.dir, setup.request.p, &prp_kind, log_notice, NULL);
        assert_succeeds(folder_set_aside, folder, 0, "earlier");
        assert_succeeds(folder_save, folder, stopped, 1);
        folder_close(folder);

        g_auto(RunOutcome) resumed = run_to_end(&setup);
        g_assert_cmpuint(resumed.state->errors.gerbicz, ==, is_damaged);
        g_assert_cmphex(mersenne_res64(resumed.state->residue), ==, 0xc251941de1a7b2d7);
    }
}

/* The save is one whose successors fail the Jacobi check, though it has passed that; or a stuck
 * one. The older save is from before the test had its ID. */
static void test_a_bad_save_gives_way_to_an_older(void)
{
    for (unsigned round = 0; round < 8; round++) {
        fault = (typeof(fault)){.value = round == 6 ? 0 : -1};
        RunSetup setup = setup_for(P, 7);
        setup.request.last_iteration = 9000;
        g_auto(RunOutcome) first = run_to_end(&setup);
        g_autoptr(Checkpoint) bad = checkpoint_copy(first.state);
        (round < 6 ? spoil_symbol : set_value)(bad->residue, P);
        bad->sum = 0;
        bad->jacobi_passed = true;
        Folder *folder = folder_open(setup.storage.dir, P, &ll_kind, log_notice, NULL);
        assert_succeeds(folder_save, folder, bad, 3);
        folder_close(folder);

        setup.request.last_iteration = TO_THE_END;
        setup.request.fresh = false;
        setup.request.is_assignment = true;
        task_set_aid(&setup.request.task, "00112233445566778899AABBCCDDEEFF");
        g_auto(RunOutcome) outcome = run_to_end(&setup);
        g_assert_no_error(outcome.error);
        g_assert_cmphex(mersenne_res64(outcome.state->residue), ==, RES64);
        g_assert_cmpuint(outcome.state->errors.jacobi, ==, round < 6);
        g_assert_cmpstr(outcome.state->task.aid, ==, setup.request.task.aid);
    }
}

static void damage_start(const Checkpoint *from, const Plan *plan G_GNUC_UNUSED,
                         void *data G_GNUC_UNUSED)
{
    mpz_combit(((Checkpoint *)from)->residue, 100);
}

static void test_damage_in_host_memory_is_not_built_on(void)
{
    fault = (typeof(fault)){0};
    RunSetup setup = setup_for(10007, 5);
    setup.request.task.kind = &prp_kind;
    setup.request.last_iteration = 3000;
    g_auto(RunOutcome) first = run_to_end(&setup);
    setup.request.fresh = false;
    setup.request.last_iteration = 5000;
    setup.observer.started = damage_start;
    g_auto(RunOutcome) damaged = run_to_end(&setup);
    g_assert_true(damaged.device_lost);
    setup.observer.started = NULL;
    g_auto(RunOutcome) again = run_to_end(&setup);
    g_assert_cmphex(mersenne_res64(again.state->residue), ==, 0xc251941de1a7b2d7);
}

/* The factor 1310719 divides s(16), so from iteration 18 on the healthy symbol is 0. */
static void test_jacobi_with_a_factor(void)
{
    g_autoptr(Checkpoint) state = job_start(218453, &(Task){.kind = &ll_kind}, 0, NULL, NULL);
    g_auto(Number) factor;
    mpz_init(factor);
    for (; state->iteration < 24; state->iteration++) {
        g_assert_true(ll_kind.passes_jacobi(state, factor));
        g_assert_cmpuint(mpz_get_ui(factor), ==, state->iteration < 18 ? 1 : 1310719);
        mersenne_square_add(state->residue, LL_ADDEND, 0, state->p);
    }
    unsigned caught = 0;
    for (unsigned i = 0; i < 20; i++) {
        mpz_add_ui(state->residue, state->residue, 1310719);
        caught += !ll_kind.passes_jacobi(state, factor);
    }
    g_assert_cmpuint(caught, >, 3);
}

int main(int argc, char **argv)
{
    support_init(&argc, &argv);
    g_test_add_func("/run/stuck-values", test_stuck_values);
    g_test_add_func("/run/zero-at-the-end-is-no-prime", test_zero_at_the_end_is_no_prime);
    g_test_add_func("/run/root-before-the-end-is-no-prime", test_root_before_the_end_is_no_prime);
    g_test_add_func("/run/jacobi-failure-goes-back", test_jacobi_failure_goes_back);
    g_test_add_func("/run/retries-are-bounded", test_retries_are_bounded);
    g_test_add_func("/run/gerbicz-catches-any-bit", test_gerbicz_catches_any_bit);
    g_test_add_func("/run/gerbicz-covers-work-ahead", test_gerbicz_covers_work_ahead);
    g_test_add_func("/run/validation", test_validation);
    g_test_add_func("/run/jacobi-with-a-factor", test_jacobi_with_a_factor);
    g_test_add_func("/run/passing-faults-keep-no-longer-length",
                    test_passing_faults_keep_no_longer_length);
    g_test_add_func("/run/proof-on-a-small-device", test_proof_on_a_small_device);
    g_test_add_func("/run/a-bad-save-gives-way-to-an-older", test_a_bad_save_gives_way_to_an_older);
    g_test_add_func("/run/damage-in-host-memory-is-not-built-on",
                    test_damage_in_host_memory_is_not_built_on);
    return g_test_run();
}
