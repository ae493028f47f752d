#include "daemon/daemon.h"

#include "daemon/dispatch.h"
#include "daemon/presence.h"
#include "os/service.h"
#include "os/signals.h"
#include "store/activity.h"
#include "store/folder.h"

#define TICK_MS 250
#define NOTIFY_US G_USEC_PER_SEC

/* A job is set aside once its failures since it last got further weigh this much. A process that
 * gives up has tried for itself already, so that weighs more than one that is killed. */
#define MAX_FAILURES 9
#define GIVE_UP_WEIGHT 3
#define FIRST_PAUSE_US 20000
#define SET_ASIDE_US (10 * G_TIME_SPAN_MINUTE)

/* A device is left once it has failed so many jobs in a row. */
#define MAX_FAILED_JOBS 2

/* How long the workers of a daemon that died get to save; and this one's, when it stops. */
#define ORPHAN_WAIT_US (3 * G_USEC_PER_SEC)
#define STOP_WAIT_US (60 * G_USEC_PER_SEC)

/* With `once`, how long a work file may fail to be read or written. */
#define TROUBLE_WAIT_US (2 * G_USEC_PER_SEC)

typedef struct {
    const DaemonOptions *options;
    Claim *claim;
    char *place;       /* Where the work folder was last seen. */
    GPtrArray *queues; /* The shared one, then each worker's. */
    Worker *workers;
    unsigned n_workers;
    GError *failure; /* Of the last job that was set aside and has not been done since. */
    uint32_t failed_p;
} Daemon;

G_GNUC_PRINTF(3, 4)
static void tell(const Daemon *daemon, const Worker *worker, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    daemon->options->name_worker((int)worker->index);
    daemon->options->notice(message);
    daemon->options->name_worker(-1);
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
    tell(daemon, worker, "setting M%u aside%s", worker->job.p,
         daemon->options->once ? "" : " for ten minutes");
    dispatch_set_aside(worker, daemon->options->once ? INT64_MAX / 2 : SET_ASIDE_US);
    worker->is_disabled = code == LLCL_ERROR_DEVICE && ++worker->failed_jobs >= MAX_FAILED_JOBS;
    if (worker->is_disabled)
        tell(daemon, worker, "%s keeps failing, and gets no more work",
             daemon->options->device_names[worker->index]);
}

static void take_failure(Daemon *daemon, Worker *worker, int status)
{
    queue_clear_locks(worker->source);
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

static void take_exit(Daemon *daemon, Worker *worker, OsExit ending)
{
    if (ending.status == STATUS_DONE) {
        queue_finish(worker->source, &worker->job);
        worker->source = NULL;
        worker->failed_jobs = 0;
        if (daemon->failed_p == worker->job.p)
            g_clear_error(&daemon->failure);
    } else if (os_signal_is_no_reader(ending.status - STATUS_SIGNAL)) {
        /* Nobody reads the output any more, which ends the daemon as it would any program. */
        os_signal_no_reader();
    } else if (!daemon->options->should_stop()) {
        if (ending.cause)
            tell(daemon, worker, "its process ended: %s", ending.cause);
        take_failure(daemon, worker, ending.status);
    }
}

/* Sleeps for a tick, or until a process beats or ends. Returns the time to count as silence, which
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

/* Returns how many processes there are. A test has a watchdog of its own, which comes first. */
static unsigned watch_children(Daemon *daemon)
{
    const int64_t waited_us = wait_for_children(daemon);
    unsigned running = 0;
    for (Worker *worker = daemon->workers; worker < daemon->workers + daemon->n_workers; worker++) {
        Child *child = &worker->child;
        OsExit ending;
        if (child->process && child_poll(child, waited_us, &ending))
            take_exit(daemon, worker, ending);
        if (child->process &&
            child->silent_us > 2 * daemon->options->watchdog_us + G_USEC_PER_SEC) {
            tell(daemon, worker, "its process has hung, and is killed");
            os_child_kill(child->process);
            child->silent_us = 0;
        }
        running += child->process != NULL;
    }
    return running;
}

static void start_job(Daemon *daemon, Worker *worker)
{
    const ChildOrders orders = {worker->index, daemon->n_workers, worker->source->owner,
                                worker->device, worker->job};
    worker->reach = job_reach(daemon, &worker->job);
    g_autoptr(GError) failure = NULL;
    if (child_start(&worker->child, daemon->options->arguments, daemon->options->environment,
                    &orders, &failure))
        return;
    tell(daemon, worker, "%s", failure->message);
    take_failure(daemon, worker, STATUS_FILE);
}

static void find_job(Daemon *daemon, Worker *worker)
{
    const uint32_t told = worker->passed_over;
    dispatch_next(worker, daemon->workers, daemon->n_workers, daemon->queues->pdata[0]);
    if (worker->passed_over && worker->passed_over != told)
        tell(daemon, worker, "passing over M%u while another llcl tests it", worker->passed_over);
}

/* Returns whether any worker has a job. */
static bool start_jobs(Daemon *daemon)
{
    bool is_busy = false;
    for (Worker *worker = daemon->workers; worker < daemon->workers + daemon->n_workers; worker++) {
        if (!worker->source && !worker->is_disabled)
            find_job(daemon, worker);
        if (worker->source && !worker->child.process && g_get_monotonic_time() >= worker->start_us)
            start_job(daemon, worker);
        is_busy |= worker->source != NULL;
    }
    return is_busy;
}

/* Returns whether a file has yet to be read or written. Sets *lasting to a failure that stays. */
static bool refresh_queues(Daemon *daemon, const GError **lasting)
{
    bool is_pending = false;
    for (unsigned i = 0; i < daemon->queues->len; i++) {
        Queue *queue = daemon->queues->pdata[i];
        queue_refresh(queue);
        if (queue->trouble && !error_is(queue->trouble, LLCL_ERROR_BUSY) &&
            g_get_monotonic_time() - queue->trouble_us > TROUBLE_WAIT_US)
            *lasting = queue->trouble;
        else
            is_pending |= queue->trouble || queue->is_settling;
    }
    return is_pending;
}

static bool has_device(const Daemon *daemon)
{
    for (unsigned i = 0; i < daemon->n_workers; i++)
        if (!daemon->workers[i].is_disabled)
            return true;
    return false;
}

/* Without its claim, a second daemon could start in the folder. */
static bool keep_folder(Daemon *daemon, GError **error)
{
    const bool is_lost = claim_is_lost(daemon->claim);
    if (is_lost && !claim_renew(daemon->claim, error)) {
        g_prefix_error(error, "the work folder was removed: ");
        return false;
    }
    g_autofree char *place = os_path_resolve(daemon->options->names.dir);
    if (!place)
        return true;
    if (is_lost)
        notify(daemon->options->notice,
               "the work folder %s, or its lock, was removed, and is made again", place);
    else if (daemon->place && !g_str_equal(place, daemon->place))
        notify(daemon->options->notice,
               "the work folder has moved to %s, and the work goes on there", place);
    g_free(daemon->place);
    daemon->place = g_steal_pointer(&place);
    return true;
}

static bool serve(Daemon *daemon, GError **error)
{
    const DaemonOptions *options = daemon->options;
    const Queue *shared = daemon->queues->pdata[0];
    bool was_done = false;
    for (int64_t notified_us = 0; !options->should_stop(); watch_children(daemon)) {
        if (!keep_folder(daemon, error))
            return false;
        const GError *trouble = NULL;
        const bool is_pending = refresh_queues(daemon, &trouble);
        const bool is_idle = !start_jobs(daemon) && !is_pending;
        if (!has_device(daemon))
            return fail(error, LLCL_ERROR_DEVICE,
                        "no device is left that works; all checkpoints are kept");
        /* A file that is in trouble may hold jobs. */
        const bool is_done = is_idle && !trouble;
        if (is_done && !was_done)
            notify(options->notice, "nothing in %s is left to run%s", shared->path,
                   options->once ? "" : "; waiting for more");
        was_done = is_done;
        const GError *failure = trouble ? trouble : daemon->failure;
        if (is_idle && options->once)
            return !failure || fail(error, (LlclError)failure->code, "%s", failure->message);
        if (g_get_monotonic_time() - notified_us >= NOTIFY_US) {
            os_service_report(is_idle ? SERVICE_WAITING : SERVICE_TESTING);
            notified_us = g_get_monotonic_time();
        }
    }
    return true;
}

static void stop_children(Daemon *daemon)
{
    bool has_children = false;
    for (unsigned i = 0; i < daemon->n_workers; i++)
        if (daemon->workers[i].child.process)
            has_children |= os_child_ask_to_stop(daemon->workers[i].child.process);
    const int64_t end_us = g_get_monotonic_time() + STOP_WAIT_US;
    while (has_children && g_get_monotonic_time() < end_us)
        has_children = watch_children(daemon) > 0;
    for (unsigned i = 0; i < daemon->queues->len; i++)
        if (((Queue *)daemon->queues->pdata[i])->finished->len)
            queue_refresh(daemon->queues->pdata[i]);
}

/* Otherwise their jobs would be passed over, as those of another llcl. */
static void await_orphans(const DaemonOptions *options)
{
    g_autoptr(GArray) exponents = folder_list(options->names.dir);
    const int64_t end_us = g_get_monotonic_time() + ORPHAN_WAIT_US;
    for (unsigned i = 0;
         i < exponents->len && g_get_monotonic_time() < end_us && !options->should_stop();) {
        g_autofree char *post =
            folder_read_post(options->names.dir, g_array_index(exponents, uint32_t, i));
        Activity activity;
        if (post && !(activity_decode(&activity, post) && activity.worker < 0))
            g_usleep(10000);
        else
            i++;
    }
}

static bool open_queues(Daemon *daemon, GError **error)
{
    const DaemonOptions *options = daemon->options;
    for (int owner = QUEUE_SHARED; owner < (int)daemon->n_workers; owner++) {
        Queue *queue = queue_new(options->names, owner, options->notice);
        g_ptr_array_add(daemon->queues, queue);
        queue_clear_locks(queue);
        queue_refresh(queue);
        if (!queue->list)
            return fail(error, (LlclError)queue->trouble->code, "%s", queue->trouble->message);
        if (owner != QUEUE_SHARED)
            daemon->workers[owner].own = queue;
    }
    g_autoptr(GArray) owners = queue_list(options->names.dir);
    for (unsigned i = 0; i < owners->len; i++)
        if (g_array_index(owners, int, i) >= (int)daemon->n_workers)
            notify(options->notice, "worktodo-%d.txt has no worker; see --device",
                   g_array_index(owners, int, i));
    return true;
}

bool daemon_run(const DaemonOptions *options, GError **error)
{
    g_autoptr(Claim) claim = presence_claim(options->names.dir, options->device_names, error);
    if (!claim)
        return false;
    Daemon daemon = {.options = options,
                     .claim = claim,
                     .queues = g_ptr_array_new_with_free_func((GDestroyNotify)queue_free),
                     .n_workers = g_strv_length(options->devices)};
    daemon.workers = g_new(Worker, daemon.n_workers);
    for (unsigned i = 0; i < daemon.n_workers; i++)
        daemon.workers[i] =
            (Worker){.index = i,
                     .device = options->devices[i],
                     .set_aside = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    await_orphans(options);
    bool served = open_queues(&daemon, error);
    if (served) {
        os_service_report(SERVICE_READY);
        served = serve(&daemon, error);
        os_service_report(SERVICE_STOPPING);
        stop_children(&daemon);
    }

    for (unsigned i = 0; i < daemon.n_workers; i++)
        g_hash_table_unref(daemon.workers[i].set_aside);
    g_free(daemon.workers);
    g_free(daemon.place);
    g_ptr_array_unref(daemon.queues);
    g_clear_error(&daemon.failure);
    return served;
}
