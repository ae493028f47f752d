#include "daemon/daemon.h"

#include "daemon/hook.h"
#include "daemon/reminders.h"
#include "daemon/steering.h"
#include "daemon/workers.h"
#include "os/service.h"
#include "store/census.h"
#include "store/folder.h"

#define NOTIFY_US G_USEC_PER_SEC
#define CENSUS_JOBS 100

/* How long the workers of a daemon that died get to save; and this one's, when it stops. */
#define ORPHAN_WAIT_US (3 * G_USEC_PER_SEC)
#define STOP_WAIT_US (60 * G_USEC_PER_SEC)

/* With `once`, how long a work file may fail to be read or written. */
#define TROUBLE_WAIT_US (2 * G_USEC_PER_SEC)

/* How long a hook gets at the end, when a user waits for that. */
#define HURRIED_HOOK_WAIT_US (G_USEC_PER_SEC / 4)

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
static bool keep_folder(const Daemon *daemon, Claim *claim, char **seen_at, GError **error)
{
    const bool is_lost = claim_is_lost(claim);
    if (is_lost && !claim_renew(claim, error)) {
        g_prefix_error(error, "the work folder was removed: ");
        return false;
    }
    g_autofree char *place = os_path_resolve(daemon->options->names.dir);
    if (!place)
        return true;
    if (is_lost)
        notify(daemon->options->notice,
               "the work folder %s, or its lock, was removed, and is made again", place);
    else if (*seen_at && !g_str_equal(place, *seen_at))
        notify(daemon->options->notice,
               "the work folder has moved to %s, and the work goes on there", place);
    g_free(*seen_at);
    *seen_at = g_steal_pointer(&place);
    return true;
}

static void open_workers(Daemon *daemon, const DaemonOptions *options)
{
    daemon->options = options;
    daemon->n_workers = options->devices->len;
    daemon->workers = g_new(Worker, daemon->n_workers);
    daemon->queues = g_ptr_array_new_with_free_func((GDestroyNotify)queue_free);
    for (int owner = QUEUE_SHARED; owner < (int)daemon->n_workers; owner++) {
        Queue *queue = queue_new(options->names, owner, options->notice);
        g_ptr_array_add(daemon->queues, queue);
        if (owner != QUEUE_SHARED)
            daemon->workers[owner] = (Worker){
                .index = (unsigned)owner,
                .own = queue,
                .set_aside = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    }
    options->started(options);
}

static void close_workers(Daemon *daemon)
{
    for (unsigned i = 0; i < daemon->queues->len; i++)
        if (queue_is_changing(daemon->queues->pdata[i], 0))
            queue_refresh(daemon->queues->pdata[i]);
    FOR_EACH_WORKER (worker, daemon)
        g_hash_table_unref(worker->set_aside);
    g_free(daemon->workers);
    g_ptr_array_unref(daemon->queues);
    g_clear_error(&daemon->failure);
}

static void report_to_service(ServiceState state)
{
    static int64_t notified_us;
    if (g_get_monotonic_time() - notified_us < NOTIFY_US)
        return;
    os_service_report(state);
    notified_us = g_get_monotonic_time();
}

/* So that `llcl status` never has many folders to read. */
static void renew_census(const Daemon *daemon)
{
    static unsigned counted;
    if (daemon->jobs_done - counted < CENSUS_JOBS)
        return;
    counted = daemon->jobs_done;
    g_array_unref(census_open_exponents(daemon->options->names.dir));
}

static void tell_of_empty_queue(const Daemon *daemon)
{
    const Queue *shared = daemon->queues->pdata[0];
    notify(daemon->options->notice, "nothing in %s is left to run%s", shared->path,
           daemon->options->once ? "" : "; waiting for more");
    hook_send(json_pack("{ss}", "type", "queue-empty"));
}

static bool serve(Daemon *daemon, Steering *steering, Reminders *reminders, GError **error)
{
    g_autofree char *place = NULL;
    for (bool was_done = false; !daemon->options->should_stop(); workers_watch(daemon)) {
        if (!keep_folder(daemon, steering->claim, &place, error))
            return false;
        if (daemon->next_options && workers_leave_jobs(daemon)) {
            close_workers(daemon);
            open_workers(daemon, g_steal_pointer(&daemon->next_options));
        }
        steering_serve(steering, daemon);
        if (daemon->is_stopping)
            break;
        const GError *trouble = NULL;
        const bool is_pending = refresh_queues(daemon, &trouble);
        const bool is_held = daemon->is_paused || daemon->next_options;
        const bool is_busy = is_held ? !workers_leave_jobs(daemon) : workers_start_jobs(daemon);
        if (!has_device(daemon))
            return fail(error, LLCL_ERROR_DEVICE,
                        "no device is left that works; all checkpoints are kept");
        if (daemon->is_finishing && !is_busy)
            break;
        const bool is_idle = !is_busy && !is_pending && !is_held;
        /* A file that is in trouble may hold jobs. */
        const bool is_done = is_idle && !trouble;
        if (is_done && !was_done)
            tell_of_empty_queue(daemon);
        was_done = is_held ? was_done : is_done;
        renew_census(daemon);
        reminders_give(reminders, daemon, is_idle && daemon->options->once);
        const GError *failure = trouble ? trouble : daemon->failure;
        if (is_idle && daemon->options->once)
            return !failure || fail(error, (LlclError)failure->code, "%s", failure->message);
        report_to_service(daemon->is_paused ? SERVICE_PAUSED
                          : is_idle         ? SERVICE_WAITING
                                            : SERVICE_TESTING);
    }
    daemon->is_stopping = true;
    return true;
}

static void stop_workers(Daemon *daemon, Steering *steering)
{
    daemon->is_stopping = true;
    const int64_t end_us = g_get_monotonic_time() + STOP_WAIT_US;
    while (!workers_leave_jobs(daemon) && g_get_monotonic_time() < end_us) {
        steering_serve(steering, daemon);
        workers_watch(daemon);
    }
    steering_finish(steering, daemon);
}

/* Otherwise their jobs would be passed over, as those of another llcl. */
static void await_orphans(Daemon *daemon, Steering *steering)
{
    const DaemonOptions *options = daemon->options;
    g_autoptr(GArray) exponents = census_open_exponents(options->names.dir);
    const int64_t end_us = g_get_monotonic_time() + ORPHAN_WAIT_US;
    for (unsigned i = 0; i < exponents->len && g_get_monotonic_time() < end_us &&
                         !options->should_stop() && !daemon->is_stopping;) {
        steering_serve(steering, daemon);
        g_autofree char *post =
            folder_read_post(options->names.dir, g_array_index(exponents, uint32_t, i));
        Activity activity;
        if (post && !(activity_decode(&activity, post) && activity.worker < 0))
            g_usleep(10000);
        else
            i++;
    }
}

static bool read_queues(Daemon *daemon, GError **error)
{
    for (unsigned i = 0; i < daemon->queues->len; i++) {
        Queue *queue = daemon->queues->pdata[i];
        queue_clear_locks(queue);
        queue_refresh(queue);
        if (!queue->list)
            return fail(error, (LlclError)queue->trouble->code, "%s", queue->trouble->message);
    }
    return true;
}

bool daemon_run(const DaemonOptions *options, GError **error)
{
    g_auto(Steering) steering;
    if (!steering_init(&steering, options->names.dir, error))
        return false;
    Daemon daemon = {0};
    open_workers(&daemon, options);
    steering_serve(&steering, &daemon);
    await_orphans(&daemon, &steering);
    bool served = read_queues(&daemon, error);
    if (served) {
        os_service_report(SERVICE_READY);
        g_auto(Reminders) reminders = reminders_new();
        reminders_give(&reminders, &daemon, true);
        served = serve(&daemon, &steering, &reminders, error);
    }
    const bool is_awaited = daemon.is_stopping;
    os_service_report(SERVICE_STOPPING);
    stop_workers(&daemon, &steering);
    close_workers(&daemon);
    if (is_awaited)
        hook_finish(HURRIED_HOOK_WAIT_US);
    return served;
}
