#include "run/compute.h"

#include "planning/tuner.h"

/* Proof points that may wait in memory for a slow disk. */
#define MAX_WAITING_POINTS 4

/* What the supervisor has asked for. */
typedef struct {
    bool stop;
    uint32_t verified;
    Checkpoint *prove, *rewind;
    uint32_t failed_at;
    bool new_error;
} Orders;

struct Compute {
    Background *thread;
    GMutex lock; /* Guards the next three. */
    ComputeNews news;
    bool has_news;
    Orders orders;
    GCond changed;

    /* The rest is the thread's own. */
    Recovery recovery;
    Schedule schedule;
    Sequence sequence;
    Prover prover;
    Observer observer;
    Checkpoint *good;
    int64_t good_us;       /* When that was read, or the engine took it up. */
    bool is_announced;     /* The observer knows the plan. */
    bool has_tuned;        /* Or has found no need to. */
    bool is_done;          /* Nothing is left to compute. */
    Progress unreported;   /* Only `iteration`, where the interval began, and `roundoff`. */
    int64_t unreported_us; /* When it began. */
};

void compute_news_clear(ComputeNews *news)
{
    checkpoint_assign(&news->good, NULL);
    checkpoint_assign(&news->to_save, NULL);
    checkpoint_assign(&news->final, NULL);
    g_clear_pointer(&news->points, g_ptr_array_unref);
    g_clear_pointer(&news->reported, g_array_unref);
    g_clear_error(&news->error);
}

static void announce_locked(Compute *compute)
{
    compute->has_news = true;
    g_cond_broadcast(&compute->changed);
}

/* Stamps a state that is not yet shared, and hands it over. */
static void publish(Compute *compute, Checkpoint *state, Due due)
{
    state->errors = compute->recovery.errors;
    state->plan_changes = compute->recovery.proven;
    const bool is_final = state->iteration == checkpoint_total(state);
    if (!is_final)
        checkpoint_assign(&compute->good, state);

    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&compute->lock);
    /* With a rewind waiting, this state comes from a bad one. */
    if (compute->orders.rewind)
        return;
    checkpoint_assign(is_final ? &compute->news.final : &compute->news.good, state);
    if (due.save && !is_final)
        checkpoint_assign(&compute->news.to_save, state);
    if (due.report) {
        if (!compute->news.reported)
            compute->news.reported = g_array_new(false, false, sizeof(Residue));
        g_array_append_vals(compute->news.reported, (Residue[]){residue_of(state)}, 1);
    }
    announce_locked(compute);
}

static bool publish_point(Compute *compute, GError **error)
{
    Checkpoint *point = sequence_read_unchecked(&compute->sequence, compute->good, error);
    if (!point)
        return false;
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&compute->lock);
    while (compute->news.points && compute->news.points->len >= MAX_WAITING_POINTS)
        g_cond_wait(&compute->changed, &compute->lock);
    if (!compute->news.points)
        compute->news.points = g_ptr_array_new_with_free_func((GDestroyNotify)checkpoint_unref);
    g_ptr_array_add(compute->news.points, point);
    announce_locked(compute);
    return true;
}

static bool beat(void *data)
{
    Compute *compute = data;
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&compute->lock);
    compute->news.heartbeat++;
    return !compute->orders.stop;
}

/* Also counts as a heartbeat. With nothing to compute, waits until there is an order to act on. */
static Orders take_orders(Compute *compute)
{
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&compute->lock);
    compute->news.heartbeat++;
    compute->news.iteration = MAX(compute->sequence.iteration, checkpoint_reach(compute->good));
    compute->news.is_iterating = sequence_engine(&compute->sequence) && !compute->is_done;
    compute->news.us_per_iteration = compute->schedule.batch_size.us_per_iteration;
    while (compute->is_done && !compute->orders.stop && !compute->orders.rewind &&
           !compute->orders.prove)
        g_cond_wait(&compute->changed, &compute->lock);
    const Orders orders = compute->orders;
    compute->orders.rewind = compute->orders.prove = NULL;
    compute->orders.new_error = false;
    return orders;
}

static bool open_engine(Compute *compute, GError **error)
{
    const Observer *observer = &compute->observer;
    if (!compute->is_announced && observer->started)
        observer->started(compute->good, &compute->recovery.plan, observer->data);
    compute->is_announced = true;
    if (!sequence_open(&compute->sequence, &compute->recovery.plan, compute->good, observer->notice,
                       error))
        return false;
    compute->recovery.plan_has_run = true;
    schedule_restart(&compute->schedule, compute->sequence.iteration);
    compute->unreported = (Progress){.iteration = compute->sequence.iteration};
    compute->good_us = compute->unreported_us = g_get_monotonic_time();
    return true;
}

static Progress progress_now(const Compute *compute)
{
    const uint32_t iteration = compute->sequence.iteration;
    return (Progress){
        .p = compute->good->p,
        .iteration = iteration,
        .total = compute->schedule.total,
        .task = &compute->good->task,
        .plan = &compute->recovery.plan,
        .us_per_iteration = (double)(g_get_monotonic_time() - compute->unreported_us) /
                            MAX(iteration - compute->unreported.iteration, 1U),
    };
}

static void report(Compute *compute, const Checkpoint *state)
{
    Progress progress = progress_now(compute);
    progress.residue = residue_of(state);
    progress.roundoff = compute->unreported.roundoff;
    progress.device_bytes = engine_device_bytes(sequence_engine(&compute->sequence));
    compute->unreported = (Progress){.iteration = state->iteration};
    compute->unreported_us = g_get_monotonic_time();
    if (compute->observer.report)
        compute->observer.report(&progress, compute->observer.data);
}

static bool keep_state(Compute *compute, Due due, uint32_t verified, GError **error)
{
    const int64_t start_us = g_get_monotonic_time();
    g_autoptr(Checkpoint) state = sequence_read(&compute->sequence, compute->good, error);
    if (!state)
        return false;
    const int64_t now_us = g_get_monotonic_time();
    state->elapsed_us += now_us - compute->good_us;
    compute->good_us = now_us;
    schedule_after_read(&compute->schedule, due, state->iteration, now_us - start_us);
    const bool recovered = recovery_note_progress(&compute->recovery, state->iteration, verified);
    if (due.report)
        report(compute, state);
    due.save |= recovered;
    publish(compute, state, due);
    return true;
}

/* Errors are on record before anything else can go wrong. Work ahead may be their cause. */
static void publish_errors(Compute *compute)
{
    g_autoptr(Checkpoint) stamped = checkpoint_copy(compute->good);
    publish(compute, stamped, (Due){.save = true});
}

/* If this fails, the last good state stands. */
static void suspend(Compute *compute)
{
    Sequence *sequence = &compute->sequence;
    if (!sequence_engine(sequence) || compute->is_done ||
        sequence->iteration <= checkpoint_reach(compute->good))
        return;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Checkpoint) state = sequence_suspend(sequence, compute->good, &failure);
    if (!state) {
        recovery_count(&compute->recovery, failure);
        publish_errors(compute);
        return;
    }
    state->elapsed_us += g_get_monotonic_time() - compute->good_us;
    publish(compute, state, (Due){0});
}

static bool note_trial(const Trial *trial, void *data)
{
    Compute *compute = data;
    g_autofree char *text = trial_describe(trial);
    notify(compute->observer.notice, "  %s", text);
    return beat(compute);
}

/* Call at a good state, when the speed is known. Whatever becomes of it, the job goes on. */
static void tune_once(Compute *compute)
{
    Recovery *recovery = &compute->recovery;
    const Schedule *schedule = &compute->schedule;
    if (compute->has_tuned || schedule->timing.time_limit_us || !recovery_is_untroubled(recovery))
        return;
    compute->has_tuned = true;
    const int64_t limit_us = tuner_time_for(compute->good->p, recovery->hardware,
                                            schedule->batch_size.us_per_iteration *
                                                (schedule->end - compute->sequence.iteration));
    if (!limit_us)
        return;
    notify(
        compute->observer.notice,
        "timing a few plans for up to %d s, once for this device and length (--no-tune skips it)",
        (int)(limit_us / G_USEC_PER_SEC));
    sequence_close(&compute->sequence);
    compute->is_announced = false;
    Trial winner;
    g_autoptr(GError) failure = NULL;
    if (tuner_run(&winner, compute->good->p, recovery->hardware,
                  (Tuning){limit_us, note_trial, compute}, &failure))
        recovery_take_numbers(recovery, winner.plan.numbers);
    else
        notify(compute->observer.notice, "the timing failed: %s", failure->message);
}

/* One batch. Sets *ended if the run is over short of the test's end. */
static bool step(Compute *compute, uint32_t verified, bool *ended, GError **error)
{
    Sequence *sequence = &compute->sequence;
    Schedule *schedule = &compute->schedule;
    /* Work that was suspended is checked before any is added. */
    const bool is_overdue = compute->good->ahead.iteration;
    const uint32_t count =
        is_overdue ? 0 : schedule_next_stop(schedule, sequence->iteration) - sequence->iteration;
    const Forecast forecast = {schedule_until_read(schedule, sequence->iteration),
                               schedule->batch_size.us_per_iteration};
    const int64_t start_us = g_get_monotonic_time();
    if (!sequence_run(sequence, count, forecast, error))
        return false;
    compute->recovery.roundoff = MAX(compute->recovery.roundoff, sequence->roundoff);
    compute->unreported.roundoff = MAX(compute->unreported.roundoff, sequence->roundoff);

    const Due due = schedule_after_batch(schedule, sequence->iteration, count, start_us);
    const bool reads = due.read || is_overdue || sequence->validator;
    if ((due.proof_point && !publish_point(compute, error)) ||
        (reads && !keep_state(compute, due, verified, error)))
        return false;
    compute->is_done = sequence->iteration == schedule->total;
    *ended = due.end && !compute->is_done;
    if (compute->observer.progress) {
        Progress progress = progress_now(compute);
        progress.us_per_iteration = schedule->batch_size.us_per_iteration;
        compute->observer.progress(&progress, compute->observer.data);
    }
    if (reads && !due.end && recovery_return(&compute->recovery)) {
        notify(compute->observer.notice,
               "the test is past its errors, and tries the faster plan again");
        sequence_close(sequence);
        compute->is_announced = false;
    } else if (reads && !due.end) {
        tune_once(compute);
    }
    return true;
}

/* Prepares to go on from the good state, or fails for good. A failure to start an engine has cost
 * no work, and is not counted. */
static bool recover(Compute *compute, const GError *failure, uint32_t iteration, bool has_cost_work,
                    GError **error)
{
    Recovery *recovery = &compute->recovery;
    const unsigned changes = recovery->changes;
    const bool is_fatal =
        error_is(failure, LLCL_ERROR_MISMATCH) && compute->sequence.validation == USE_ALWAYS;
    sequence_close(&compute->sequence);
    if (has_cost_work) {
        recovery_count(recovery, failure);
        publish_errors(compute);
    }
    const bool retries =
        !is_fatal && recovery_handle(recovery, failure, iteration, compute->sequence.roundoff);

    if (is_fatal || (!retries && error_is(failure, LLCL_ERROR_MEMORY)))
        return fail(error, (LlclError)failure->code, "by iteration %u, %s", iteration,
                    failure->message);
    if (!retries)
        return fail(error,
                    error_is(failure, LLCL_ERROR_DEVICE) ? LLCL_ERROR_DEVICE : LLCL_ERROR_CORRUPT,
                    "%s keeps failing: %s", plan_device_name(&recovery->plan), failure->message);
    compute->is_announced = recovery->changes == changes;
    notify(compute->observer.notice, TROUBLE "by iteration %u, %s; going back to iteration %u%s",
           iteration, failure->message, checkpoint_reach(compute->good),
           compute->is_announced ? "" : " with another plan");
    return true;
}

static bool rewind_to(Compute *compute, Orders orders, GError **error)
{
    sequence_close(&compute->sequence);
    checkpoint_unref(compute->good);
    compute->good = orders.rewind;
    compute->is_done = false;
    if (!orders.new_error) {
        notify(compute->observer.notice,
               TROUBLE "iteration %u fails it too; going back to iteration %u", orders.failed_at,
               compute->good->iteration);
        publish_errors(compute);
        return true;
    }
    g_autoptr(GError) failure = NULL;
    fail(&failure, LLCL_ERROR_JACOBI, "the residue failed the Jacobi check");
    return recover(compute, failure, orders.failed_at, true, error);
}

/* A stop is no failure here. */
static bool prove(Compute *compute, const Checkpoint *final, GError **error)
{
    ProofRecord record = {0};
    g_autoptr(GError) failure = NULL;
    if (!prover_finish(&compute->prover, &record, &compute->recovery.plan,
                       compute->recovery.hardware->cache_dir, final,
                       &compute->sequence.squarer.batched, &failure))
        return error_is(failure, LLCL_ERROR_STOPPED) ||
               fail(error, LLCL_ERROR_DEVICE, "the proof failed: %s", failure->message);
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&compute->lock);
    compute->news.proof = record;
    compute->news.has_proved = true;
    announce_locked(compute);
    return true;
}

static bool iterate(Compute *compute, GError **error)
{
    for (bool ended = false; !ended;) {
        const Orders orders = take_orders(compute);
        g_autoptr(Checkpoint) final = orders.prove;
        if (orders.rewind && !rewind_to(compute, orders, error))
            return false;
        if (orders.stop) {
            suspend(compute);
            return true;
        }
        g_autoptr(GError) failure = NULL;
        const bool is_open = sequence_engine(&compute->sequence);
        if (final && !prove(compute, final, error))
            return false;
        if (final)
            continue;
        if (is_open)
            step(compute, orders.verified, &ended, &failure);
        else
            open_engine(compute, &failure);
        if (!is_open && !checkpoint_check_intact(compute->good, error))
            return false;
        if (failure && !error_is(failure, LLCL_ERROR_STOPPED) &&
            !recover(compute, failure, compute->sequence.iteration, is_open, error))
            return false;
    }
    return true;
}

static void run(Background *background)
{
    Compute *compute = background_data(background);
    GError *error = NULL;
    iterate(compute, &error);
    sequence_clear(&compute->sequence);

    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&compute->lock);
    compute->news.error = error;
    compute->news.ended = true;
    announce_locked(compute);
}

Compute *compute_start(const ComputeParts *parts, Checkpoint *from)
{
    Compute *compute = g_new(Compute, 1);
    *compute = (Compute){.news.good = checkpoint_ref(from),
                         .recovery = parts->recovery,
                         .schedule = parts->schedule,
                         .sequence = parts->sequence,
                         .prover = parts->prover,
                         .observer = parts->observer,
                         .good = checkpoint_ref(from)};
    g_mutex_init(&compute->lock);
    g_cond_init(&compute->changed);
    compute->recovery.n_registers = compute->sequence.n_registers;
    compute->sequence.squarer.batched.hook = (BatchHook){beat, compute};
    compute->thread = background_start("compute", run, compute, NULL);
    return compute;
}

ComputeNews compute_poll(Compute *compute, int64_t timeout_us)
{
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&compute->lock);
    const int64_t deadline_us = g_get_monotonic_time() + timeout_us;
    while (!compute->has_news && g_cond_wait_until(&compute->changed, &compute->lock, deadline_us))
        continue;
    compute->has_news = false;
    const ComputeNews news = compute->news;
    checkpoint_ref(news.good);
    compute->news.to_save = compute->news.final = NULL;
    compute->news.points = NULL;
    compute->news.reported = NULL;
    compute->news.error = NULL;
    if (news.points)
        g_cond_broadcast(&compute->changed);
    return news;
}

void compute_stop(Compute *compute)
{
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&compute->lock);
    compute->orders.stop = true;
    g_cond_broadcast(&compute->changed);
}

void compute_prove(Compute *compute, Checkpoint *final)
{
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&compute->lock);
    checkpoint_assign(&compute->orders.prove, final);
    g_cond_broadcast(&compute->changed);
}

void compute_note_verified(Compute *compute, uint32_t iteration)
{
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&compute->lock);
    compute->orders.verified = iteration;
}

void compute_rewind(Compute *compute, Checkpoint *state, uint32_t failed_at, bool new_error)
{
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&compute->lock);
    Orders *orders = &compute->orders;
    checkpoint_assign(&orders->rewind, state);
    if (!orders->new_error)
        orders->failed_at = failed_at;
    orders->new_error |= new_error;
    checkpoint_assign(&compute->news.good, state);
    checkpoint_assign(&compute->news.to_save, NULL);
    checkpoint_assign(&compute->news.final, NULL);
    g_clear_pointer(&compute->news.reported, g_array_unref);
    g_cond_broadcast(&compute->changed);
}

void compute_free(Compute *compute)
{
    background_wait(compute->thread);
    background_drop(compute->thread);
    compute_news_clear(&compute->news);
    checkpoint_assign(&compute->orders.rewind, NULL);
    checkpoint_assign(&compute->orders.prove, NULL);
    checkpoint_unref(compute->good);
    g_cond_clear(&compute->changed);
    g_mutex_clear(&compute->lock);
    g_free(compute);
}
