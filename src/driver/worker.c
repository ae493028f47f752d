#include "driver/worker.h"

#include "driver/schedule.h"
#include "driver/stepper.h"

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

struct Worker {
    GThread *thread;
    GMutex lock; /* Guards the next three. */
    WorkerNews news;
    bool has_news;
    Orders orders;
    GCond changed;

    /* The rest is the thread's own. */
    const TestOptions *options;
    Recovery recovery;
    Schedule schedule;
    Stepper stepper;
    Checkpoint *good;
    int64_t good_us;       /* When that was read, or the engine took it up. */
    bool is_announced;     /* The observer knows the plan. */
    bool is_done;          /* Nothing is left to compute. */
    Progress unreported;   /* Only `iteration`, where the interval began, and `roundoff`. */
    int64_t unreported_us; /* When it began. */
};

void worker_news_clear(WorkerNews *news)
{
    checkpoint_assign(&news->good, NULL);
    checkpoint_assign(&news->to_save, NULL);
    checkpoint_assign(&news->final, NULL);
    g_clear_pointer(&news->points, g_ptr_array_unref);
    g_clear_pointer(&news->reported, g_array_unref);
    g_clear_error(&news->error);
}

static void announce_locked(Worker *worker)
{
    worker->has_news = true;
    g_cond_broadcast(&worker->changed);
}

/* Stamps a state that is not yet shared, and hands it over. */
static void publish(Worker *worker, Checkpoint *state, Due due)
{
    state->errors = worker->recovery.errors;
    state->detour = worker->recovery.proven;
    const bool is_final = state->iteration == checkpoint_total(state);
    if (!is_final)
        checkpoint_assign(&worker->good, state);

    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&worker->lock);
    /* With a rewind waiting, this state comes from a bad one. */
    if (worker->orders.rewind)
        return;
    checkpoint_assign(is_final ? &worker->news.final : &worker->news.good, state);
    if (due.save && !is_final)
        checkpoint_assign(&worker->news.to_save, state);
    if (due.report) {
        if (!worker->news.reported)
            worker->news.reported = g_array_new(false, false, sizeof(Residue));
        g_array_append_vals(worker->news.reported, (Residue[]){residue_of(state)}, 1);
    }
    announce_locked(worker);
}

static bool publish_point(Worker *worker, GError **error)
{
    Checkpoint *point = stepper_glance(&worker->stepper, worker->good, error);
    if (!point)
        return false;
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&worker->lock);
    while (worker->news.points && worker->news.points->len >= MAX_WAITING_POINTS)
        g_cond_wait(&worker->changed, &worker->lock);
    if (!worker->news.points)
        worker->news.points = g_ptr_array_new_with_free_func((GDestroyNotify)checkpoint_unref);
    g_ptr_array_add(worker->news.points, point);
    announce_locked(worker);
    return true;
}

static bool beat(void *data)
{
    Worker *worker = data;
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&worker->lock);
    worker->news.heartbeat++;
    return !worker->orders.stop;
}

/* Also beats the heart. With nothing to compute, waits until there is an order to act on. */
static Orders take_orders(Worker *worker)
{
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&worker->lock);
    worker->news.heartbeat++;
    worker->news.iteration = MAX(worker->stepper.iteration, checkpoint_reach(worker->good));
    worker->news.is_iterating = worker->stepper.calculator.engine && !worker->is_done;
    worker->news.us_per_iteration = worker->schedule.pace.us_per_iteration;
    while (worker->is_done && !worker->orders.stop && !worker->orders.rewind &&
           !worker->orders.prove)
        g_cond_wait(&worker->changed, &worker->lock);
    const Orders orders = worker->orders;
    worker->orders.rewind = worker->orders.prove = NULL;
    worker->orders.new_error = false;
    return orders;
}

static bool open_engine(Worker *worker, GError **error)
{
    const Observer *observer = &worker->options->observer;
    if (!worker->is_announced && observer->started)
        observer->started(worker->good, &worker->recovery.plan);
    worker->is_announced = true;
    if (!stepper_open(&worker->stepper, &worker->recovery.plan, worker->good, error))
        return false;
    worker->recovery.plan_has_run = true;
    schedule_restart(&worker->schedule, worker->stepper.iteration);
    worker->unreported = (Progress){.iteration = worker->stepper.iteration};
    worker->good_us = worker->unreported_us = g_get_monotonic_time();
    return true;
}

static Progress progress_now(const Worker *worker)
{
    const uint32_t iteration = worker->stepper.iteration;
    return (Progress){
        .p = worker->options->p,
        .iteration = iteration,
        .total = worker->schedule.total,
        .kind = worker->options->task.kind,
        .factors = worker->good->task.factors,
        .plan = &worker->recovery.plan,
        .us_per_iteration = (double)(g_get_monotonic_time() - worker->unreported_us) /
                            MAX(iteration - worker->unreported.iteration, 1U),
    };
}

static void report(Worker *worker, const Checkpoint *state)
{
    Progress progress = progress_now(worker);
    progress.residue = residue_of(state);
    progress.roundoff = worker->unreported.roundoff;
    progress.device_bytes = engine_device_bytes(worker->stepper.calculator.engine);
    worker->unreported = (Progress){.iteration = state->iteration};
    worker->unreported_us = g_get_monotonic_time();
    if (worker->options->observer.report)
        worker->options->observer.report(&progress);
}

static bool keep_state(Worker *worker, Due due, uint32_t verified, GError **error)
{
    const int64_t start_us = g_get_monotonic_time();
    g_autoptr(Checkpoint) state = stepper_read(&worker->stepper, worker->good, error);
    if (!state)
        return false;
    const int64_t now_us = g_get_monotonic_time();
    state->elapsed_us += now_us - worker->good_us;
    worker->good_us = now_us;
    schedule_after_read(&worker->schedule, due, state->iteration, now_us - start_us);
    const bool recovered = recovery_note_progress(&worker->recovery, state->iteration, verified);
    if (due.report)
        report(worker, state);
    due.save |= recovered;
    publish(worker, state, due);
    return true;
}

/* Errors are on record before anything else can go wrong. Work ahead may be their cause. */
static void publish_errors(Worker *worker)
{
    g_autoptr(Checkpoint) stamped = checkpoint_copy(worker->good);
    publish(worker, stamped, (Due){.save = true});
}

/* If this fails, the last good state stands. */
static void put_away(Worker *worker)
{
    Stepper *stepper = &worker->stepper;
    if (!stepper->calculator.engine || worker->is_done ||
        stepper->iteration <= checkpoint_reach(worker->good))
        return;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Checkpoint) state = stepper_put_away(stepper, worker->good, &failure);
    if (!state) {
        recovery_count(&worker->recovery, failure);
        publish_errors(worker);
        return;
    }
    state->elapsed_us += g_get_monotonic_time() - worker->good_us;
    publish(worker, state, (Due){0});
}

/* One batch. Sets *ended if the run is over short of the test's end. */
static bool step(Worker *worker, uint32_t verified, bool *ended, GError **error)
{
    Stepper *stepper = &worker->stepper;
    Schedule *schedule = &worker->schedule;
    /* Work that was put away is checked before any is added. */
    const bool is_overdue = worker->good->ahead.iteration;
    const uint32_t count =
        is_overdue ? 0 : schedule_next_stop(schedule, stepper->iteration) - stepper->iteration;
    const uint32_t block = gerbicz_choose_block(schedule_until_read(schedule, stepper->iteration),
                                                schedule->pace.us_per_iteration);
    const int64_t start_us = g_get_monotonic_time();
    if (!stepper_run(stepper, count, block, error))
        return false;
    worker->recovery.roundoff = MAX(worker->recovery.roundoff, stepper->roundoff);
    worker->unreported.roundoff = MAX(worker->unreported.roundoff, stepper->roundoff);

    const Due due = schedule_after_batch(schedule, stepper->iteration, count, start_us);
    const bool reads = due.read || is_overdue || stepper->validator;
    if ((due.proof_point && !publish_point(worker, error)) ||
        (reads && !keep_state(worker, due, verified, error)))
        return false;
    worker->is_done = stepper->iteration == schedule->total;
    *ended = due.end && !worker->is_done;
    if (worker->options->observer.progress) {
        Progress progress = progress_now(worker);
        progress.us_per_iteration = schedule->pace.us_per_iteration;
        worker->options->observer.progress(&progress);
    }
    if (reads && !due.end && recovery_return(&worker->recovery)) {
        test_notice(worker->options,
                    "the test is past its errors, and tries the faster plan again");
        stepper_close(stepper);
        worker->is_announced = false;
    }
    return true;
}

/* Prepares to go on from the good state, or fails for good. A failure to start an engine has cost
 * no work, and is not counted. */
static bool recover(Worker *worker, const GError *failure, uint32_t iteration, bool has_cost_work,
                    GError **error)
{
    Recovery *recovery = &worker->recovery;
    const unsigned changes = recovery->changes;
    const bool is_verdict =
        error_is(failure, LLCL_ERROR_MISMATCH) && worker->options->validation == USE_ALWAYS;
    stepper_close(&worker->stepper);
    if (has_cost_work) {
        recovery_count(recovery, failure);
        publish_errors(worker);
    }
    const bool retries =
        !is_verdict && recovery_handle(recovery, failure, iteration, worker->stepper.roundoff);

    if (is_verdict || (!retries && error_is(failure, LLCL_ERROR_MEMORY)))
        return fail(error, (LlclError)failure->code, "by iteration %u, %s", iteration,
                    failure->message);
    if (!retries)
        return fail(error,
                    error_is(failure, LLCL_ERROR_DEVICE) ? LLCL_ERROR_DEVICE : LLCL_ERROR_CORRUPT,
                    "%s keeps failing: %s", plan_device_name(&recovery->plan), failure->message);
    worker->is_announced = recovery->changes == changes;
    test_notice(worker->options, "by iteration %u, %s; going back to iteration %u%s", iteration,
                failure->message, checkpoint_reach(worker->good),
                worker->is_announced ? "" : " with another plan");
    return true;
}

static bool rewind_to(Worker *worker, Orders orders, GError **error)
{
    stepper_close(&worker->stepper);
    checkpoint_unref(worker->good);
    worker->good = orders.rewind;
    worker->is_done = false;
    if (!orders.new_error) {
        test_notice(worker->options, "iteration %u fails it too; going back to iteration %u",
                    orders.failed_at, worker->good->iteration);
        publish_errors(worker);
        return true;
    }
    g_autoptr(GError) failure = NULL;
    fail(&failure, LLCL_ERROR_JACOBI, "the residue failed the Jacobi check");
    return recover(worker, failure, orders.failed_at, true, error);
}

/* A stop is no failure here. */
static bool prove(Worker *worker, const Checkpoint *final, GError **error)
{
    ProofRecord record = {0};
    g_autoptr(GError) failure = NULL;
    if (!prover_finish(&record, worker->options, &worker->recovery.plan, final,
                       &worker->stepper.calculator, &failure))
        return error_is(failure, LLCL_ERROR_STOPPED) ||
               fail(error, LLCL_ERROR_DEVICE, "the proof failed: %s", failure->message);
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&worker->lock);
    worker->news.proof = record;
    worker->news.has_proved = true;
    announce_locked(worker);
    return true;
}

static bool iterate(Worker *worker, GError **error)
{
    for (bool ended = false; !ended;) {
        const Orders orders = take_orders(worker);
        g_autoptr(Checkpoint) final = orders.prove;
        if (orders.rewind && !rewind_to(worker, orders, error))
            return false;
        if (orders.stop) {
            put_away(worker);
            return true;
        }
        g_autoptr(GError) failure = NULL;
        const bool is_open = worker->stepper.calculator.engine;
        if (final && !prove(worker, final, error))
            return false;
        if (final)
            continue;
        if (is_open)
            step(worker, orders.verified, &ended, &failure);
        else
            open_engine(worker, &failure);
        if (!is_open && !test_check_state(worker->good, error))
            return false;
        if (failure && !error_is(failure, LLCL_ERROR_STOPPED) &&
            !recover(worker, failure, worker->stepper.iteration, is_open, error))
            return false;
    }
    return true;
}

static void *run(void *data)
{
    Worker *worker = data;
    GError *error = NULL;
    iterate(worker, &error);
    stepper_clear(&worker->stepper);

    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&worker->lock);
    worker->news.error = error;
    worker->news.ended = true;
    announce_locked(worker);
    return NULL;
}

Worker *worker_start(const Recovery *recovery, Checkpoint *from, unsigned proof_power)
{
    const TestOptions *options = recovery->options;
    Worker *worker = g_new0(Worker, 1);
    g_mutex_init(&worker->lock);
    g_cond_init(&worker->changed);
    worker->options = worker->stepper.options = options;
    worker->stepper.has_proof = proof_power;
    worker->recovery = *recovery;
    worker->recovery.n_registers = stepper_registers(options->task.kind, proof_power);
    worker->stepper.calculator.pulse = (Pulse){beat, worker};
    worker->schedule = schedule_new(options, proof_power);
    worker->good = checkpoint_ref(from);
    worker->news.good = checkpoint_ref(from);
    worker->thread = g_thread_new("worker", run, worker);
    return worker;
}

WorkerNews worker_poll(Worker *worker, int64_t timeout_us)
{
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&worker->lock);
    const int64_t deadline_us = g_get_monotonic_time() + timeout_us;
    while (!worker->has_news && g_cond_wait_until(&worker->changed, &worker->lock, deadline_us))
        continue;
    worker->has_news = false;
    const WorkerNews news = worker->news;
    checkpoint_ref(news.good);
    worker->news.to_save = worker->news.final = NULL;
    worker->news.points = NULL;
    worker->news.reported = NULL;
    worker->news.error = NULL;
    if (news.points)
        g_cond_broadcast(&worker->changed);
    return news;
}

void worker_stop(Worker *worker)
{
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&worker->lock);
    worker->orders.stop = true;
    g_cond_broadcast(&worker->changed);
}

void worker_prove(Worker *worker, Checkpoint *final)
{
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&worker->lock);
    checkpoint_assign(&worker->orders.prove, final);
    g_cond_broadcast(&worker->changed);
}

void worker_note_verified(Worker *worker, uint32_t iteration)
{
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&worker->lock);
    worker->orders.verified = iteration;
}

void worker_rewind(Worker *worker, Checkpoint *state, uint32_t failed_at, bool new_error)
{
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&worker->lock);
    Orders *orders = &worker->orders;
    checkpoint_assign(&orders->rewind, state);
    if (!orders->new_error)
        orders->failed_at = failed_at;
    orders->new_error |= new_error;
    checkpoint_assign(&worker->news.good, state);
    checkpoint_assign(&worker->news.to_save, NULL);
    checkpoint_assign(&worker->news.final, NULL);
    g_clear_pointer(&worker->news.reported, g_array_unref);
    g_cond_broadcast(&worker->changed);
}

void worker_free(Worker *worker)
{
    g_thread_join(worker->thread);
    worker_news_clear(&worker->news);
    checkpoint_assign(&worker->orders.rewind, NULL);
    checkpoint_assign(&worker->orders.prove, NULL);
    checkpoint_unref(worker->good);
    g_cond_clear(&worker->changed);
    g_mutex_clear(&worker->lock);
    g_free(worker);
}
