/* The supervisor. While the compute thread keeps the device busy, this thread saves its states, has
 * them Jacobi-checked, and stays free to answer a signal or a hang whatever that one is stuck in.
 */
#include "run/run.h"

#include "run/compute.h"
#include "run/finish.h"
#include "run/jacobi.h"
#include "run/saver.h"
#include "store/activity.h"

#define TICK_US 50000
#define FINAL_TICK_US 1000
#define POST_US G_USEC_PER_SEC

/* How long the compute thread has to hand over its state, after which its last good one is saved.
 */
#define STOP_GRACE_US G_USEC_PER_SEC

typedef struct {
    const RunSetup *setup;
    const JobKind *kind;
    Saver saver;
    Compute *compute;
    Background *jacobi; /* The check under way, or NULL. */
    int64_t jacobi_us;  /* When the last one began. */
    bool is_going_back; /* That check is of a state which a failed one led to. */
    bool knows_factor;
    Background *prepared; /* For the result, or NULL. */
    Checkpoint *good, *final;
    bool is_proving;
    int64_t posted_us;
    uint64_t heartbeat;
    int64_t silent_us;
    int64_t stop_us; /* When the compute thread was told to stop, or 0. */
    RunOutcome outcome;
} Supervisor;

void run_outcome_clear(RunOutcome *outcome)
{
    checkpoint_assign(&outcome->state, NULL);
    g_clear_error(&outcome->error);
}

static void start_jacobi(Supervisor *supervisor, Checkpoint *state, bool is_going_back)
{
    g_clear_pointer(&supervisor->jacobi, background_drop);
    supervisor->jacobi = jacobi_start(state);
    supervisor->jacobi_us = g_get_monotonic_time();
    supervisor->is_going_back = is_going_back;
}

static void stop_computing(Supervisor *supervisor, RunEnd end)
{
    if (supervisor->stop_us)
        return;
    supervisor->outcome.end = end;
    supervisor->stop_us = g_get_monotonic_time();
    compute_stop(supervisor->compute);
}

static void tell_factor(Supervisor *supervisor, mpz_srcptr factor)
{
    if (supervisor->knows_factor || mpz_cmp_ui(factor, 1) == 0)
        return;
    supervisor->knows_factor = true;
    g_autofree char *digits = mpz_get_str(NULL, 10, factor);
    notify(supervisor->setup->observer.notice, "the Jacobi check found that M%u has the factor %s",
           supervisor->setup->request.p, digits);
}

/* A damaged sequence keeps its wrong symbol, so the newest save that passes is from before it. */
static void go_back(Supervisor *supervisor, const Checkpoint *bad)
{
    g_autoptr(Checkpoint) state =
        saver_go_back(&supervisor->saver, bad, supervisor->good, &supervisor->outcome.error);
    checkpoint_assign(&supervisor->final, NULL);
    checkpoint_assign(&supervisor->good, state);
    if (!state) {
        stop_computing(supervisor, RUN_FAILED);
        return;
    }
    compute_rewind(supervisor->compute, state, bad->iteration, !supervisor->is_going_back);
    /* One that passed when it was saved may have been damaged since. */
    start_jacobi(supervisor, state, true);
}

static void finish(Supervisor *supervisor, ProofRecord proof)
{
    RunOutcome *outcome = &supervisor->outcome;
    if (!checkpoint_check_intact(supervisor->final, &outcome->error) ||
        !checkpoint_check_intact(supervisor->good, &outcome->error)) {
        outcome->device_lost = true;
        stop_computing(supervisor, RUN_FAILED);
        return;
    }
    const Ending ending = {supervisor->final, supervisor->good, supervisor->prepared, proof};
    outcome->state =
        finish_job(&supervisor->saver, &supervisor->setup->observer, ending, &outcome->error);
    stop_computing(supervisor, RUN_FINISHED);
}

static void take_jacobi(Supervisor *supervisor)
{
    g_autoptr(Background) background = g_steal_pointer(&supervisor->jacobi);
    const JacobiCheck *check = background_wait(background);
    if (!check->passed) {
        go_back(supervisor, check->state);
    } else if (check->state == supervisor->final) {
        finish(supervisor, (ProofRecord){0});
    } else {
        saver_mark_passed(&supervisor->saver, check->state);
        compute_note_verified(supervisor->compute, check->state->iteration);
        if (supervisor->final)
            start_jacobi(supervisor, supervisor->final, false);
    }
    if (check->passed)
        tell_factor(supervisor, check->factor);
}

static void take_final(Supervisor *supervisor, Checkpoint *final)
{
    checkpoint_assign(&supervisor->final, final);
    /* A check under way comes first, since it may see damage that the end no longer shows. */
    if (supervisor->kind->passes_jacobi && !supervisor->jacobi)
        start_jacobi(supervisor, final, false);
    /* After a kill, one squaring leads back here. */
    if (supervisor->saver.prover.power)
        saver_save(&supervisor->saver, supervisor->good);
}

/* Once a job with no Jacobi check has its last residue, and nothing else to wait for. */
static void prove_or_finish(Supervisor *supervisor)
{
    if (!supervisor->final || supervisor->is_proving ||
        (supervisor->prepared && !background_is_done(supervisor->prepared, 0)))
        return;
    supervisor->is_proving = supervisor->saver.prover.power;
    if (supervisor->is_proving)
        compute_prove(supervisor->compute, supervisor->final);
    else
        finish(supervisor, (ProofRecord){0});
}

static void take_news(Supervisor *supervisor, const ComputeNews *news)
{
    if (supervisor->stop_us && supervisor->outcome.end != RUN_STOPPED)
        return;
    checkpoint_assign(&supervisor->good, news->good);
    /* No checkpoint may be on disk before the proof's points that it has passed. */
    saver_note(&supervisor->saver, news->reported, news->points);
    if (supervisor->saver.gap && !supervisor->outcome.error) {
        supervisor->outcome.error = g_error_copy(supervisor->saver.gap);
        stop_computing(supervisor, RUN_FAILED);
    }
    saver_save(&supervisor->saver, news->to_save);
    if (supervisor->stop_us)
        return;
    const int64_t since_us = g_get_monotonic_time() - supervisor->jacobi_us;
    if (news->final)
        take_final(supervisor, news->final);
    if (news->has_proved)
        finish(supervisor, news->proof);
    else if (!supervisor->kind->passes_jacobi)
        prove_or_finish(supervisor);
    else if (!news->final && news->to_save && !supervisor->jacobi &&
             since_us >= supervisor->setup->checks.jacobi_interval_us)
        start_jacobi(supervisor, news->to_save, false);
}

static void post_activity(Supervisor *supervisor, const ComputeNews *news, int64_t now_us)
{
    const RunSetup *setup = supervisor->setup;
    if (!supervisor->saver.folder || now_us - supervisor->posted_us < POST_US)
        return;
    supervisor->posted_us = now_us;
    if (saver_has_lost_folder(&supervisor->saver) && supervisor->outcome.end != RUN_FINISHED)
        saver_save(&supervisor->saver, news->good);
    g_autofree char *post =
        activity_encode(&(Activity){.kind = setup->request.task.kind,
                                    .worker = setup->storage.worker,
                                    .iteration = MAX(news->iteration, checkpoint_reach(news->good)),
                                    .total = checkpoint_total(news->good),
                                    .us_per_iteration = news->us_per_iteration,
                                    .errors = errors_unexplained(news->good->errors),
                                    .time_us = g_get_real_time(),
                                    .factors = news->good->task.factors});
    claim_post(supervisor->saver.folder->claim, post);
}

/* Silence is counted in ticks, so time spent suspended is not held against the device. */
static bool is_hung(Supervisor *supervisor, const ComputeNews *news, int64_t waited_us)
{
    const Observer *observer = &supervisor->setup->observer;
    const bool is_alive = news->heartbeat != supervisor->heartbeat ||
                          (supervisor->final && !supervisor->is_proving) ||
                          (observer->is_waiting && observer->is_waiting());
    supervisor->heartbeat = news->heartbeat;
    supervisor->silent_us = is_alive ? 0 : supervisor->silent_us + MIN(waited_us, 2 * TICK_US);
    return supervisor->silent_us > supervisor->setup->checks.watchdog_us;
}

static void give_up_on_device(Supervisor *supervisor, const ComputeNews *news)
{
    RunOutcome *outcome = &supervisor->outcome;
    outcome->abandoned = true;
    if (supervisor->is_proving && !prover_may_retry(&supervisor->saver.prover)) {
        notify(supervisor->setup->observer.notice,
               TROUBLE "the device hung on the proof; the result stands without it");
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

/* Returns false when the compute thread has ended or must be left behind. */
static bool tick(Supervisor *supervisor)
{
    RunOutcome *outcome = &supervisor->outcome;
    const int64_t start_us = g_get_monotonic_time();
    g_auto(ComputeNews) news = compute_poll(
        supervisor->compute, supervisor->final && supervisor->jacobi ? FINAL_TICK_US : TICK_US);
    const int64_t now_us = g_get_monotonic_time();
    take_news(supervisor, &news);
    post_activity(supervisor, &news, now_us);

    if (news.ended) {
        if (!supervisor->stop_us) {
            outcome->end = news.error ? RUN_FAILED : RUN_PAUSED;
            outcome->device_lost = error_is(news.error, LLCL_ERROR_DEVICE);
            outcome->error = g_steal_pointer(&news.error);
        }
        return false;
    }

    if (supervisor->stop_us) {
        outcome->abandoned = now_us - supervisor->stop_us > STOP_GRACE_US;
    } else if (supervisor->setup->observer.should_stop()) {
        stop_computing(supervisor, RUN_STOPPED);
    } else if (supervisor->jacobi && background_is_done(supervisor->jacobi, 0)) {
        take_jacobi(supervisor);
    } else if (is_hung(supervisor, &news, now_us - start_us)) {
        give_up_on_device(supervisor, &news);
    }
    return !outcome->abandoned;
}

static bool start_computing(Supervisor *supervisor, Checkpoint *from)
{
    const RunSetup *setup = supervisor->setup;
    const Hardware *hardware = &setup->hardware;
    ComputeParts parts = {.observer = setup->observer};
    if (!recovery_init(&parts.recovery, hardware, setup->observer.notice, from,
                       supervisor->kind->squaring->registers, &supervisor->outcome.error))
        return false;
    if (saver_writes(&supervisor->saver) && supervisor->kind->has_proof)
        prover_plan(&supervisor->saver.prover, from, &parts.recovery.plan);
    parts.prover = supervisor->saver.prover;
    const unsigned power = parts.prover.power;
    parts.schedule = schedule_new(&setup->request, setup->timing, hardware->polite, power);
    parts.sequence = sequence_new(supervisor->kind, power, setup->checks.validation, hardware);
    supervisor->compute = compute_start(&parts, from);
    return true;
}

static void supervise(Supervisor *supervisor, Checkpoint *from)
{
    const JobKind *kind = supervisor->kind;
    RunOutcome *outcome = &supervisor->outcome;
    if (!start_computing(supervisor, from))
        return;
    supervisor->good = checkpoint_ref(from);
    if (kind->passes_jacobi)
        start_jacobi(supervisor, from, false);
    if (kind->prepare)
        supervisor->prepared = kind->prepare(from->p, &from->task);
    while (tick(supervisor))
        continue;

    if (outcome->end != RUN_FINISHED && supervisor->good) {
        g_autoptr(GError) failure = NULL;
        if (!saver_save_last(&supervisor->saver, supervisor->good, &failure)) {
            if (outcome->error)
                notify(supervisor->setup->observer.notice, TROUBLE "%s", outcome->error->message);
            g_clear_error(&outcome->error);
            outcome->device_lost = false;
            fail(&outcome->error, LLCL_ERROR_FILE, "cannot save: %s", failure->message);
        }
    }
    if (outcome->end != RUN_FINISHED)
        checkpoint_assign(&outcome->state, supervisor->good);
    if (!outcome->abandoned)
        compute_free(supervisor->compute);
    g_clear_pointer(&supervisor->jacobi, background_drop);
    g_clear_pointer(&supervisor->prepared, background_drop);
    checkpoint_assign(&supervisor->good, NULL);
    checkpoint_assign(&supervisor->final, NULL);
}

/* There is nothing to compute: the state is the one that was asked for. */
static void conclude(Supervisor *supervisor, Checkpoint *state)
{
    const RunSetup *setup = supervisor->setup;
    RunOutcome *outcome = &supervisor->outcome;
    const uint32_t total = checkpoint_total(state);
    outcome->end = state->iteration == total ? RUN_FINISHED : RUN_PAUSED;
    outcome->state = outcome->end == RUN_FINISHED
                         ? finish_job(&supervisor->saver, &setup->observer,
                                      (Ending){.final = state}, &outcome->error)
                         : checkpoint_ref(state);
    if (setup->request.last_iteration != TO_THE_END && setup->observer.report)
        setup->observer.report(&(Progress){.p = state->p,
                                           .iteration = state->iteration,
                                           .total = total,
                                           .task = &state->task,
                                           .residue = residue_of(state)},
                               setup->observer.data);
}

RunOutcome run_to_end(const RunSetup *setup)
{
    const Request *request = &setup->request;
    Supervisor supervisor = {.setup = setup, .kind = request->task.kind};
    g_autoptr(Checkpoint) from = saver_open(&supervisor.saver, request, &setup->storage,
                                            setup->observer.notice, &supervisor.outcome.error);
    if (from && from->iteration == MIN(request->last_iteration, checkpoint_total(from)))
        conclude(&supervisor, from);
    else if (from)
        supervise(&supervisor, from);
    saver_clear(&supervisor.saver);
    return supervisor.outcome;
}
