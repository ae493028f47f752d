#include "daemon/daemon.h"

#include "daemon/dispatch.h"
#include "daemon/service.h"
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
#define MAX_STRIKES 2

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
    Slot *slots;
    unsigned n_slots;
    GError *failure; /* Of the last job that was set aside and has not been done since. */
    uint32_t failed_p;
} Daemon;

G_GNUC_PRINTF(3, 4)
static void tell(const Daemon *daemon, const Slot *slot, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    daemon->options->worker_notice(slot->index, message);
}

static uint32_t job_reach(const Daemon *daemon, const Job *job)
{
    g_autoptr(Checkpoint) last =
        folder_peek(daemon->options->names.dir, job->p, job->task.kind, false);
    return last ? checkpoint_reach(last) : 0;
}

static void set_aside(Daemon *daemon, Slot *slot, int status)
{
    const LlclError code = status == STATUS_USAGE      ? LLCL_ERROR_USAGE
                           : status == STATUS_MISMATCH ? LLCL_ERROR_MISMATCH
                           : status == STATUS_FILE     ? LLCL_ERROR_FILE
                                                       : LLCL_ERROR_DEVICE;
    g_clear_error(&daemon->failure);
    daemon->failed_p = slot->job.p;
    fail(&daemon->failure, code, "M%u could not be done, and stays in %s", slot->job.p,
         slot->source->path);
    tell(daemon, slot, "setting M%u aside%s", slot->job.p,
         daemon->options->once ? "" : " for ten minutes");
    dispatch_set_aside(slot, daemon->options->once ? INT64_MAX / 2 : SET_ASIDE_US);
    slot->is_retired = code == LLCL_ERROR_DEVICE && ++slot->strikes >= MAX_STRIKES;
    if (slot->is_retired)
        tell(daemon, slot, "%s keeps failing, and gets no more work",
             daemon->options->device_names[slot->index]);
}

static void take_failure(Daemon *daemon, Slot *slot, int status)
{
    queue_clear_locks(slot->source);
    if (job_reach(daemon, &slot->job) > slot->reach)
        slot->failures = slot->strikes = 0;
    slot->failures += status > 0 && status <= STATUS_FILE ? GIVE_UP_WEIGHT : 1;
    if (status == STATUS_USAGE || slot->failures >= MAX_FAILURES) {
        set_aside(daemon, slot, status);
        return;
    }
    tell(daemon, slot, "M%u will start again from its checkpoint", slot->job.p);
    slot->start_us = g_get_monotonic_time() + ((int64_t)FIRST_PAUSE_US << slot->failures);
}

static void take_ending(Daemon *daemon, Slot *slot, OsEnding ending)
{
    if (ending.status == STATUS_DONE) {
        queue_finish(slot->source, &slot->job);
        slot->source = NULL;
        slot->strikes = 0;
        if (daemon->failed_p == slot->job.p)
            g_clear_error(&daemon->failure);
    } else if (os_signal_is_no_reader(ending.status - STATUS_SIGNAL)) {
        /* Nobody reads the output any more, which ends the daemon as it would any program. */
        os_signal_no_reader();
    } else if (!daemon->options->should_stop()) {
        if (ending.cause)
            tell(daemon, slot, "its process ended: %s", ending.cause);
        take_failure(daemon, slot, ending.status);
    }
}

/* Sleeps for a tick, or until a process beats or ends. Returns the time to count as silence, which
 * leaves out any that the machine spent suspended. */
static int64_t wait_for_children(const Daemon *daemon)
{
    g_autofree OsChild **processes = g_new(OsChild *, daemon->n_slots);
    int timeout_ms = TICK_MS;
    for (unsigned i = 0; i < daemon->n_slots; i++) {
        const Slot *slot = &daemon->slots[i];
        processes[i] = slot->child.process;
        /* It is on its way out, or about to start again. */
        if (slot->source && (!processes[i] || os_child_is_ending(processes[i])) &&
            slot->child.silent_us < G_USEC_PER_SEC)
            timeout_ms = 2;
    }
    const int64_t start_us = g_get_monotonic_time();
    os_children_wait(processes, daemon->n_slots, timeout_ms);
    return MIN(g_get_monotonic_time() - start_us, 2 * TICK_MS * 1000);
}

/* Returns how many processes there are. A test has a watchdog of its own, which comes first. */
static unsigned watch_children(Daemon *daemon)
{
    const int64_t waited_us = wait_for_children(daemon);
    unsigned running = 0;
    for (Slot *slot = daemon->slots; slot < daemon->slots + daemon->n_slots; slot++) {
        Child *child = &slot->child;
        OsEnding ending;
        if (child->process && child_poll(child, waited_us, &ending))
            take_ending(daemon, slot, ending);
        if (child->process &&
            child->silent_us > 2 * daemon->options->watchdog_us + G_USEC_PER_SEC) {
            tell(daemon, slot, "its process has hung, and is killed");
            os_child_kill(child->process);
            child->silent_us = 0;
        }
        running += child->process != NULL;
    }
    return running;
}

static void start_job(Daemon *daemon, Slot *slot)
{
    const ChildOrders orders = {slot->index, daemon->n_slots, slot->source->owner, slot->device,
                                slot->job};
    slot->reach = job_reach(daemon, &slot->job);
    g_autoptr(GError) failure = NULL;
    if (child_start(&slot->child, daemon->options->arguments, daemon->options->environment, &orders,
                    &failure))
        return;
    tell(daemon, slot, "%s", failure->message);
    take_failure(daemon, slot, STATUS_FILE);
}

static void find_job(Daemon *daemon, Slot *slot)
{
    const uint32_t told = slot->passed_over;
    dispatch_next(slot, daemon->slots, daemon->n_slots, daemon->queues->pdata[0]);
    if (slot->passed_over && slot->passed_over != told)
        tell(daemon, slot, "passing over M%u while another llcl tests it", slot->passed_over);
}

/* Returns whether any worker has a job. */
static bool start_jobs(Daemon *daemon)
{
    bool is_busy = false;
    for (Slot *slot = daemon->slots; slot < daemon->slots + daemon->n_slots; slot++) {
        if (!slot->source && !slot->is_retired)
            find_job(daemon, slot);
        if (slot->source && !slot->child.process && g_get_monotonic_time() >= slot->start_us)
            start_job(daemon, slot);
        is_busy |= slot->source != NULL;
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
    for (unsigned i = 0; i < daemon->n_slots; i++)
        if (!daemon->slots[i].is_retired)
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
    for (unsigned i = 0; i < daemon->n_slots; i++)
        if (daemon->slots[i].child.process)
            has_children |= os_child_ask_to_stop(daemon->slots[i].child.process);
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
    for (int owner = QUEUE_SHARED; owner < (int)daemon->n_slots; owner++) {
        Queue *queue = queue_new(options->names, owner, options->notice);
        g_ptr_array_add(daemon->queues, queue);
        queue_clear_locks(queue);
        queue_refresh(queue);
        if (!queue->list)
            return fail(error, (LlclError)queue->trouble->code, "%s", queue->trouble->message);
        if (owner != QUEUE_SHARED)
            daemon->slots[owner].own = queue;
    }
    g_autoptr(GArray) owners = queue_list(options->names.dir);
    for (unsigned i = 0; i < owners->len; i++)
        if (g_array_index(owners, int, i) >= (int)daemon->n_slots)
            notify(options->notice, "worktodo-%d.txt has no worker; see --device",
                   g_array_index(owners, int, i));
    return true;
}

bool daemon_run(const DaemonOptions *options, GError **error)
{
    g_autoptr(Claim) claim = service_claim(options->names.dir, options->device_names, error);
    if (!claim)
        return false;
    Daemon daemon = {.options = options,
                     .claim = claim,
                     .queues = g_ptr_array_new_with_free_func((GDestroyNotify)queue_free),
                     .n_slots = g_strv_length(options->devices)};
    daemon.slots = g_new(Slot, daemon.n_slots);
    for (unsigned i = 0; i < daemon.n_slots; i++)
        daemon.slots[i] =
            (Slot){.index = i,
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

    for (unsigned i = 0; i < daemon.n_slots; i++)
        g_hash_table_unref(daemon.slots[i].set_aside);
    g_free(daemon.slots);
    g_free(daemon.place);
    g_ptr_array_unref(daemon.queues);
    g_clear_error(&daemon.failure);
    return served;
}
