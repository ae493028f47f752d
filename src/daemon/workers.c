#include "daemon/workers.h"

#include "daemon/hook.h"
#include "os/signals.h"
#include "store/activity.h"
#include "store/folder.h"

#define TICK_MS 250

/* How much later than the job itself the daemon may learn how far it is. */
#define POST_DELAY_US (3 * G_USEC_PER_SEC)

/* A job is set aside once its failures since it last got further weigh this much. A process that
 * gives up has tried for itself already, so that weighs more than one that is killed. */
#define MAX_FAILURES 9
#define GIVE_UP_WEIGHT 3
#define FIRST_PAUSE_US 20000
#define SET_ASIDE_US (10 * G_TIME_SPAN_MINUTE)

/* A device is left once it has failed so many jobs in a row. */
#define MAX_FAILED_JOBS 2

G_GNUC_PRINTF(3, 4)
static void tell(const Daemon *daemon, const Worker *worker, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    daemon->options->name_job((int)worker->index, worker->job.p);
    daemon->options->notice(message);
    daemon->options->name_job(-1, 0);
}

static const DaemonDevice *device_of(const Daemon *daemon, const Worker *worker)
{
    return daemon->options->devices->pdata[worker->index];
}

static uint32_t job_reach(const Daemon *daemon, const Job *job)
{
    g_autoptr(Checkpoint) last =
        folder_peek(daemon->options->names.dir, job->p, job->task.kind, false);
    return last ? checkpoint_reach(last) : 0;
}

static void set_aside(Daemon *daemon, Worker *worker, int status)
{
    const LlclError code = status == STATUS_USAGE      ? LLCL_ERROR_USAGE
                           : status == STATUS_MISMATCH ? LLCL_ERROR_MISMATCH
                           : status == STATUS_FILE     ? LLCL_ERROR_FILE
                                                       : LLCL_ERROR_DEVICE;
    g_clear_error(&daemon->failure);
    daemon->failed_p = worker->job.p;
    fail(&daemon->failure, code, "M%u could not be done, and stays in %s", worker->job.p,
         worker->source->path);
    worker->given_up = worker->job;
    worker->given_up_source = worker->source;
    tell(daemon, worker, TROUBLE "setting M%u aside%s", worker->job.p,
         daemon->options->once ? "" : " for ten minutes");
    dispatch_set_aside(worker, daemon->options->once ? INT64_MAX / 2 : SET_ASIDE_US);
    worker->is_disabled = code == LLCL_ERROR_DEVICE && ++worker->failed_jobs >= MAX_FAILED_JOBS;
    if (worker->is_disabled)
        tell(daemon, worker, TROUBLE "%s keeps failing, and gets no more work",
             device_of(daemon, worker)->name);
}

static void take_failure(Daemon *daemon, Worker *worker, int status)
{
    if (job_reach(daemon, &worker->job) > worker->reach)
        worker->failures = worker->failed_jobs = 0;
    worker->failures += status > 0 && status <= STATUS_FILE ? GIVE_UP_WEIGHT : 1;
    if (status == STATUS_USAGE || worker->failures >= MAX_FAILURES) {
        set_aside(daemon, worker, status);
        return;
    }
    tell(daemon, worker, "M%u will start again from its checkpoint", worker->job.p);
    worker->start_us = g_get_monotonic_time() + ((int64_t)FIRST_PAUSE_US << worker->failures);
}

static void take_leave(Daemon *daemon, Worker *worker, OsExit ending)
{
    worker->source = NULL;
    if (ending.status != STATUS_FILE && !ending.cause)
        return;
    daemon->unsaved_p = worker->job.p;
    daemon->unsaved_us = g_get_monotonic_time();
    tell(daemon, worker, TROUBLE UNSAVED_FORMAT, worker->job.p);
}

static void take_exit(Daemon *daemon, Worker *worker, OsExit ending)
{
    const bool was_leaving = worker->is_leaving;
    worker->is_leaving = false;
    /* A job of the shared queue may have had the lock of worker 0's results. */
    if (ending.status != STATUS_DONE) {
        queue_clear_locks(worker->source);
        queue_clear_locks(daemon->workers[0].own);
    }
    if (ending.status == STATUS_DONE) {
        daemon->jobs_done++;
        queue_finish(worker->source, &worker->job);
        worker->source = NULL;
        worker->failed_jobs = 0;
        if (daemon->failed_p == worker->job.p)
            g_clear_error(&daemon->failure);
    } else if (os_signal_is_no_reader(ending.status - STATUS_SIGNAL)) {
        /* Nobody reads the output any more, which ends the daemon as it would any program. */
        os_signal_no_reader();
    } else if (was_leaving || daemon->options->should_stop()) {
        take_leave(daemon, worker, ending);
    } else {
        if (ending.cause)
            tell(daemon, worker, TROUBLE "its process ended: %s", ending.cause);
        take_failure(daemon, worker, ending.status);
    }
}

/* Sleeps for a tick, or until a process sends or ends. Returns the time to count as silence, which
 * leaves out any that the machine spent suspended. */
static int64_t wait_for_children(const Daemon *daemon)
{
    g_autofree OsChild **processes = g_new(OsChild *, daemon->n_workers);
    int timeout_ms = TICK_MS;
    for (unsigned i = 0; i < daemon->n_workers; i++) {
        const Worker *worker = &daemon->workers[i];
        processes[i] = worker->child.process;
        /* It is on its way out, or about to start again. */
        if (worker->source && (!processes[i] || os_child_is_ending(processes[i])) &&
            worker->child.silent_us < G_USEC_PER_SEC)
            timeout_ms = 2;
    }
    const int64_t start_us = g_get_monotonic_time();
    os_children_wait(processes, daemon->n_workers, timeout_ms);
    return MIN(g_get_monotonic_time() - start_us, 2 * TICK_MS * 1000);
}

void worker_leave_job(Worker *worker)
{
    if (!worker->child.process)
        worker->source = NULL;
    else if (!worker->is_leaving)
        worker->is_leaving = os_child_ask_to_stop(worker->child.process);
}

bool workers_leave_jobs(Daemon *daemon)
{
    bool are_free = true;
    FOR_EACH_WORKER (worker, daemon) {
        worker_leave_job(worker);
        are_free &= !worker->source;
    }
    return are_free;
}

/* A file that cannot be read may still hold the line. */
static bool has_line(const Queue *queue, const Job *job)
{
    return !queue->list || work_list_find(queue->list, job);
}

char *worker_describe_trouble(const Worker *worker)
{
    if (worker->is_disabled)
        return g_strdup("has given up, since its device keeps failing");
    if (worker->source && worker->is_stalled)
        return g_strdup_printf("has stalled on M%u", worker->job.p);
    return worker->given_up_source
               ? g_strdup_printf("has given up on M%u for now", worker->given_up.p)
               : NULL;
}

static void note_stall(Daemon *daemon, Worker *worker)
{
    if (worker->is_stalled)
        return;
    worker->is_stalled = true;
    g_autofree char *message = g_strdup_printf("M%u has stalled", worker->job.p);
    tell(daemon, worker, TROUBLE "%s", message);
    hook_send(json_pack("{ss si sI ss}", "type", "stalled", "worker", worker->index, "exponent",
                        (json_int_t)worker->job.p, "message", message));
}

/* At its last iteration a job has checks and a proof to do, and need only keep posting. */
static void check_progress(Daemon *daemon, Worker *worker, int64_t waited_us)
{
    g_autofree char *post = folder_read_post(daemon->options->names.dir, worker->job.p);
    Activity now;
    worker->still_us += waited_us;
    if (post && activity_decode(&now, post)) {
        if (now.iteration != worker->seen.iteration ||
            (now.iteration >= now.total && now.time_us != worker->seen.time_us)) {
            worker->still_us = 0;
            worker->is_stalled = false;
        }
        worker->seen = now;
    }
    if (worker->still_us > daemon->options->watchdog_us + POST_DELAY_US ||
        worker->child.silent_us > ACTIVITY_STALE_US)
        note_stall(daemon, worker);
}

static void check_line(Daemon *daemon, Worker *worker, int64_t waited_us)
{
    const Job *job = &worker->job;
    worker->lineless_us = has_line(worker->source, job) ? 0 : worker->lineless_us + waited_us;
    if (worker->lineless_us < daemon->options->line_grace_us || worker->is_leaving)
        return;
    tell(daemon, worker,
         "the line of M%u has gone from %s, so the job is saved and left; it goes on if the line "
         "returns, and deleting llcl-%u frees its disk",
         job->p, worker->source->path, job->p);
    worker_leave_job(worker);
}

/* A job that was given up counts until its line has gone or a worker has it again. */
static void check_given_up(const Daemon *daemon, Worker *worker)
{
    if (worker->given_up_source && !has_line(worker->given_up_source, &worker->given_up))
        worker->given_up_source = NULL;
    FOR_EACH_WORKER (other, daemon)
        if (other->source && other->job.p == worker->given_up.p)
            worker->given_up_source = NULL;
}

/* A test has a watchdog of its own, which comes first. */
static void watch_process(Daemon *daemon, Worker *worker, int64_t waited_us)
{
    Child *child = &worker->child;
    OsExit ending;
    json_auto_t *events = json_array();
    const bool has_ended = child_poll(child, waited_us, events, &ending);
    for (size_t i = 0; i < json_array_size(events); i++) {
        json_t *event = json_array_get(events, i);
        if (g_strcmp0(json_string_value(json_object_get(event, "type")), "stalled") == 0)
            note_stall(daemon, worker);
        else
            hook_send(json_deep_copy(event));
    }
    if (has_ended) {
        take_exit(daemon, worker, ending);
    } else if (child->silent_us > 2 * daemon->options->watchdog_us + G_USEC_PER_SEC) {
        note_stall(daemon, worker);
        tell(daemon, worker, TROUBLE "its process has hung, and is killed");
        os_child_kill(child->process);
        child->silent_us = 0;
    }
}

void workers_watch(Daemon *daemon)
{
    const int64_t waited_us = wait_for_children(daemon);
    FOR_EACH_WORKER (worker, daemon) {
        if (worker->child.process)
            watch_process(daemon, worker, waited_us);
        if (worker->child.process)
            check_progress(daemon, worker, waited_us);
        if (worker->source)
            check_line(daemon, worker, waited_us);
        check_given_up(daemon, worker);
    }
}

static void start_job(Daemon *daemon, Worker *worker)
{
    const ChildOrders orders = {worker->index, daemon->n_workers, worker->source->owner,
                                device_of(daemon, worker)->text, worker->job};
    worker->reach = job_reach(daemon, &worker->job);
    g_autoptr(GError) failure = NULL;
    if (child_start(&worker->child, daemon->options->arguments, daemon->options->environment,
                    &orders, &failure))
        return;
    tell(daemon, worker, TROUBLE "%s", failure->message);
    take_failure(daemon, worker, STATUS_FILE);
}

static void find_job(Daemon *daemon, Worker *worker)
{
    const uint32_t told = worker->passed_over;
    dispatch_next(worker, daemon->workers, daemon->n_workers, daemon->queues->pdata[0]);
    if (worker->passed_over && worker->passed_over != told)
        tell(daemon, worker, "passing over M%u while another llcl tests it", worker->passed_over);
}

bool workers_start_jobs(Daemon *daemon)
{
    bool is_busy = false;
    FOR_EACH_WORKER (worker, daemon) {
        if (!worker->source && !worker->is_disabled && !daemon->is_finishing)
            find_job(daemon, worker);
        if (worker->source && !worker->child.process && g_get_monotonic_time() >= worker->start_us)
            start_job(daemon, worker);
        is_busy |= worker->source != NULL;
    }
    return is_busy;
}
