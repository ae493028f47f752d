/* The supervisor. While the worker keeps the device busy, this thread saves its states, has them
 * Jacobi-checked, and stays free to answer a signal or a hang whatever the worker is stuck in. */
#include "driver/test.h"

#include "driver/finish.h"
#include "driver/jacobi.h"
#include "driver/keeper.h"
#include "driver/stepper.h"
#include "driver/worker.h"
#include "store/activity.h"

#define TICK_US 50000
#define FINAL_TICK_US 1000
#define POST_US G_USEC_PER_SEC

/* How long a worker has to hand over its state, after which its last good one is saved. */
#define STOP_GRACE_US G_USEC_PER_SEC

typedef struct {
    const TestOptions *options;
    Keeper keeper;
    Worker *worker;
    JacobiJob *jacobi;  /* The check under way, or NULL. */
    int64_t jacobi_us;  /* When the last one began. */
    bool is_going_back; /* That check is of a state which a failed one led to. */
    bool knows_factor;
    Verdict *verdict; /* For PRP. */
    Checkpoint *good, *final;
    bool is_proving;
    int64_t posted_us;
    uint64_t heartbeat;
    int64_t silent_us;
    int64_t stop_us; /* When the worker was told to stop, or 0. */
    TestOutcome outcome;
} Supervisor;

void test_outcome_clear(TestOutcome *outcome)
{
    checkpoint_assign(&outcome->state, NULL);
    g_clear_error(&outcome->error);
}

bool test_check_state(const Checkpoint *state, GError **error)
{
    return checkpoint_is_intact(state) ||
           fail(error, LLCL_ERROR_DEVICE, "the residue of iteration %u has changed in host memory",
                state->iteration);
}

static void start_jacobi(Supervisor *supervisor, Checkpoint *state, bool is_going_back)
{
    g_clear_pointer(&supervisor->jacobi, jacobi_release);
    supervisor->jacobi = jacobi_start(state);
    supervisor->jacobi_us = g_get_monotonic_time();
    supervisor->is_going_back = is_going_back;
}

static void stop_worker(Supervisor *supervisor, TestEnd end)
{
    if (supervisor->stop_us)
        return;
    supervisor->outcome.end = end;
    supervisor->stop_us = g_get_monotonic_time();
    worker_stop(supervisor->worker);
}

static void tell_factor(Supervisor *supervisor, mpz_srcptr factor)
{
    if (supervisor->knows_factor || mpz_cmp_ui(factor, 1) == 0)
        return;
    supervisor->knows_factor = true;
    g_autofree char *digits = mpz_get_str(NULL, 10, factor);
    test_notice(supervisor->options, "the Jacobi check found that M%u has the factor %s",
                supervisor->options->p, digits);
}

/* A damaged sequence keeps its wrong symbol, so the newest save that passes is from before it. */
static void go_back(Supervisor *supervisor, const Checkpoint *bad)
{
    g_autoptr(Checkpoint) state =
        keeper_go_back(&supervisor->keeper, bad, supervisor->good, &supervisor->outcome.error);
    checkpoint_assign(&supervisor->final, NULL);
    checkpoint_assign(&supervisor->good, state);
    if (!state) {
        stop_worker(supervisor, TEST_FAILED);
        return;
    }
    worker_rewind(supervisor->worker, state, bad->iteration, !supervisor->is_going_back);
    /* One that passed when it was saved may have been damaged since. */
    start_jacobi(supervisor, state, true);
}

static void finish(Supervisor *supervisor, ProofRecord proof)
{
    TestOutcome *outcome = &supervisor->outcome;
    if (!test_check_state(supervisor->final, &outcome->error) ||
        !test_check_state(supervisor->good, &outcome->error)) {
        outcome->device_lost = true;
        stop_worker(supervisor, TEST_FAILED);
        return;
    }
    outcome->state = finish_test(&supervisor->keeper, supervisor->final, supervisor->good,
                                 supervisor->verdict, proof, &outcome->error);
    stop_worker(supervisor, TEST_FINISHED);
}

static void take_jacobi(Supervisor *supervisor)
{
    JacobiJob *job = g_steal_pointer(&supervisor->jacobi);
    if (!job->passed) {
        go_back(supervisor, job->state);
    } else if (job->state == supervisor->final) {
        finish(supervisor, (ProofRecord){0});
    } else {
        keeper_mark_passed(&supervisor->keeper, job->state);
        worker_note_verified(supervisor->worker, job->state->iteration);
        if (supervisor->final)
            start_jacobi(supervisor, supervisor->final, false);
    }
    if (job->passed)
        tell_factor(supervisor, job->factor);
    jacobi_release(job);
}

static bool is_ll(const Supervisor *supervisor)
{
    return supervisor->options->task.kind == TEST_LL;
}

static void take_final(Supervisor *supervisor, Checkpoint *final)
{
    checkpoint_assign(&supervisor->final, final);
    /* A check under way comes first, since it may see damage that the end no longer shows. */
    if (is_ll(supervisor) && !supervisor->jacobi)
        start_jacobi(supervisor, final, false);
    /* After a kill, one squaring leads back here. */
    if (supervisor->keeper.proof_power)
        keeper_save(&supervisor->keeper, supervisor->good);
}

/* Once a PRP test or a Cert has its last residue, and nothing else to wait for. */
static void prove_or_finish(Supervisor *supervisor)
{
    if (!supervisor->final || supervisor->is_proving ||
        (supervisor->verdict && !verdict_is_ready(supervisor->verdict)))
        return;
    supervisor->is_proving = supervisor->keeper.proof_power;
    if (supervisor->is_proving)
        worker_prove(supervisor->worker, supervisor->final);
    else
        finish(supervisor, (ProofRecord){0});
}

static void take_news(Supervisor *supervisor, const WorkerNews *news)
{
    if (supervisor->stop_us && supervisor->outcome.end != TEST_STOPPED)
        return;
    checkpoint_assign(&supervisor->good, news->good);
    /* No checkpoint may be on disk before the proof's points that it has passed. */
    keeper_note(&supervisor->keeper, news->reported, news->points);
    keeper_save(&supervisor->keeper, news->to_save);
    if (supervisor->stop_us)
        return;
    const int64_t since_us = g_get_monotonic_time() - supervisor->jacobi_us;
    if (news->final)
        take_final(supervisor, news->final);
    if (news->has_proved)
        finish(supervisor, news->proof);
    else if (!is_ll(supervisor))
        prove_or_finish(supervisor);
    else if (!news->final && news->to_save && !supervisor->jacobi &&
             since_us >= supervisor->options->jacobi_interval_us)
        start_jacobi(supervisor, news->to_save, false);
}

static void post_activity(Supervisor *supervisor, const WorkerNews *news, int64_t now_us)
{
    const TestOptions *options = supervisor->options;
    if (!supervisor->keeper.folder || now_us - supervisor->posted_us < POST_US)
        return;
    supervisor->posted_us = now_us;
    if (keeper_has_lost_folder(&supervisor->keeper) && supervisor->outcome.end != TEST_FINISHED)
        keeper_save(&supervisor->keeper, news->good);
    g_autofree char *post =
        activity_encode(&(Activity){.kind = options->task.kind,
                                    .worker = options->worker,
                                    .iteration = MAX(news->iteration, checkpoint_reach(news->good)),
                                    .total = checkpoint_total(news->good),
                                    .us_per_iteration = news->us_per_iteration,
                                    .errors = errors_unexplained(news->good->errors),
                                    .time_us = g_get_real_time(),
                                    .factors = news->good->task.factors});
    folder_post(supervisor->keeper.folder, post);
}

/* Silence is counted in ticks, so time spent suspended is not held against the worker. */
static bool is_hung(Supervisor *supervisor, const WorkerNews *news, int64_t waited_us)
{
    const Observer *observer = &supervisor->options->observer;
    const bool is_alive = news->heartbeat != supervisor->heartbeat ||
                          (supervisor->final && !supervisor->is_proving) ||
                          (observer->is_waiting && observer->is_waiting());
    supervisor->heartbeat = news->heartbeat;
    supervisor->silent_us = is_alive ? 0 : supervisor->silent_us + MIN(waited_us, 2 * TICK_US);
    return supervisor->silent_us > supervisor->options->watchdog_us;
}

static void give_up_on_worker(Supervisor *supervisor, const WorkerNews *news)
{
    TestOutcome *outcome = &supervisor->outcome;
    outcome->abandoned = true;
    if (supervisor->is_proving && !prover_may_retry(supervisor->options)) {
        test_notice(supervisor->options,
                    "the device hung on the proof; the result stands without it");
        finish(supervisor, (ProofRecord){0});
        return;
    }
    if (news->is_iterating) {
        g_autoptr(Checkpoint) stamped = checkpoint_copy(supervisor->good);
        stamped->errors.device++;
        checkpoint_assign(&supervisor->good, stamped);
    }
    outcome->device_lost = true;
    fail(&outcome->error, LLCL_ERROR_DEVICE, "the device has not answered for %.0f s",
         (double)supervisor->silent_us / G_USEC_PER_SEC);
}

/* Returns false when the worker has ended or must be left behind. */
static bool tick(Supervisor *supervisor)
{
    TestOutcome *outcome = &supervisor->outcome;
    const int64_t start_us = g_get_monotonic_time();
    g_auto(WorkerNews) news = worker_poll(
        supervisor->worker, supervisor->final && supervisor->jacobi ? FINAL_TICK_US : TICK_US);
    const int64_t now_us = g_get_monotonic_time();
    take_news(supervisor, &news);
    post_activity(supervisor, &news, now_us);

    if (news.ended) {
        if (!supervisor->stop_us) {
            outcome->end = news.error ? TEST_FAILED : TEST_PAUSED;
            outcome->device_lost = error_is(news.error, LLCL_ERROR_DEVICE);
            outcome->error = g_steal_pointer(&news.error);
        }
        return false;
    }

    if (supervisor->stop_us) {
        outcome->abandoned = now_us - supervisor->stop_us > STOP_GRACE_US;
    } else if (supervisor->options->should_stop()) {
        stop_worker(supervisor, TEST_STOPPED);
    } else if (supervisor->jacobi && jacobi_is_done(supervisor->jacobi)) {
        take_jacobi(supervisor);
    } else if (is_hung(supervisor, &news, now_us - start_us)) {
        give_up_on_worker(supervisor, &news);
    }
    return !outcome->abandoned;
}

static void supervise(Supervisor *supervisor, Checkpoint *from)
{
    TestOutcome *outcome = &supervisor->outcome;
    Recovery recovery;
    if (!recovery_init(&recovery, supervisor->options, from,
                       stepper_registers(from->task.kind, false), &outcome->error))
        return;
    keeper_plan_proof(&supervisor->keeper, from, &recovery.plan);
    supervisor->worker = worker_start(&recovery, from, supervisor->keeper.proof_power);
    supervisor->good = checkpoint_ref(from);
    if (is_ll(supervisor))
        start_jacobi(supervisor, from, false);
    if (from->task.kind == TEST_PRP)
        supervisor->verdict = verdict_new(from->p, from->task.factors);
    while (tick(supervisor))
        continue;

    if (outcome->end != TEST_FINISHED && supervisor->good) {
        g_autoptr(GError) failure = NULL;
        if (!keeper_save_last(&supervisor->keeper, supervisor->good, &failure)) {
            if (outcome->error)
                test_notice(supervisor->options, "%s", outcome->error->message);
            g_clear_error(&outcome->error);
            outcome->device_lost = false;
            fail(&outcome->error, LLCL_ERROR_FILE, "cannot save: %s", failure->message);
        }
    }
    if (outcome->end != TEST_FINISHED)
        checkpoint_assign(&outcome->state, supervisor->good);
    if (!outcome->abandoned)
        worker_free(supervisor->worker);
    g_clear_pointer(&supervisor->jacobi, jacobi_release);
    g_clear_pointer(&supervisor->verdict, verdict_free);
    checkpoint_assign(&supervisor->good, NULL);
    checkpoint_assign(&supervisor->final, NULL);
}

/* There is nothing to compute: the state is the one that was asked for. */
static void conclude(Supervisor *supervisor, Checkpoint *state)
{
    const TestOptions *options = supervisor->options;
    TestOutcome *outcome = &supervisor->outcome;
    const uint32_t total = checkpoint_total(state);
    outcome->end = state->iteration == total ? TEST_FINISHED : TEST_PAUSED;
    outcome->state =
        outcome->end == TEST_FINISHED
            ? finish_test(&supervisor->keeper, state, NULL, NULL, (ProofRecord){0}, &outcome->error)
            : checkpoint_ref(state);
    if (options->last_iteration != TEST_TO_THE_END && options->observer.report)
        options->observer.report(&(Progress){.p = state->p,
                                             .iteration = state->iteration,
                                             .total = total,
                                             .kind = state->task.kind,
                                             .factors = state->task.factors,
                                             .residue = residue_of(state)});
}

TestOutcome test_run(const TestOptions *options)
{
    Supervisor supervisor = {.options = options};
    g_autoptr(Checkpoint) from =
        keeper_open(&supervisor.keeper, options, &supervisor.outcome.error);
    if (from && from->iteration == MIN(options->last_iteration, checkpoint_total(from)))
        conclude(&supervisor, from);
    else if (from)
        supervise(&supervisor, from);
    keeper_clear(&supervisor.keeper);
    return supervisor.outcome;
}
