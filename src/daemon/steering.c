#include "daemon/steering.h"

#include "daemon/control.h"
#include "daemon/workers.h"
#include "os/process.h"

#include <glib/gstdio.h>
#include <string.h>

/* A large folder is listed only when it has changed, and this often in case that does not show. */
#define LIST_US G_USEC_PER_SEC

/* How long a skip waits for the work file's lock before it answers. */
#define MOVE_WAIT_US G_USEC_PER_SEC

/* After this, whoever asked has read the answer or is gone. */
#define ANSWER_US (10 * G_USEC_PER_SEC)

/* How long a daemon that ends waits for its last answers to be read, and how often it looks. */
#define LAST_ANSWER_US (G_USEC_PER_SEC / 2)
#define LAST_POLL_US 5000

/* More requests wait their turn, so that the answers fit the post. */
#define MAX_REQUESTS 40

typedef struct {
    ControlRequest request;
    int64_t taken_us, answered_us;
    char *text;
    GError *failure;
} Pending;

static void free_pending(void *data)
{
    Pending *pending = data;
    g_free(pending->request.path);
    g_free(pending->text);
    g_clear_error(&pending->failure);
    g_free(pending);
}

bool steering_init(Steering *steering, const char *dir, GError **error)
{
    *steering = (Steering){.claim = presence_claim(dir, error),
                           .posted = {.pid = os_process_id(), .token = g_random_int() | 1},
                           .requests = g_ptr_array_new_with_free_func(free_pending)};
    return steering->claim;
}

void steering_clear(Steering *steering)
{
    for (unsigned i = 0; i < steering->requests->len; i++)
        g_unlink(((Pending *)steering->requests->pdata[i])->request.path);
    g_ptr_array_unref(steering->requests);
    presence_clear(&steering->posted);
}

static const Job *first_line(const Queue *queue, uint32_t p)
{
    for (unsigned i = 0; queue->list && i < queue->list->jobs->len; i++)
        if (g_array_index(queue->list->jobs, Job, i).p == p)
            return &g_array_index(queue->list->jobs, Job, i);
    return NULL;
}

/* The running job of that exponent, or else its first line. */
static bool skip(Daemon *daemon, uint32_t p, GError **error)
{
    FOR_EACH_WORKER (worker, daemon)
        if (worker->source && worker->job.p == p) {
            queue_postpone(worker->source, &worker->job);
            worker_leave_job(worker);
            return true;
        }
    for (unsigned i = 0; i < daemon->queues->len; i++) {
        Queue *queue = daemon->queues->pdata[i];
        queue_refresh(queue);
        const Job *job = first_line(queue, p);
        if (job) {
            queue_postpone(queue, job);
            return true;
        }
    }
    return fail(error, LLCL_ERROR_USAGE, "M%u is in no queue of this `llcl run`", p);
}

static bool reload(Daemon *daemon, GError **error)
{
    const DaemonOptions *next = daemon->options->reload(daemon->options, error);
    if (next)
        daemon->next_options = next;
    else
        g_prefix_error(error, "the old settings stay: ");
    return next;
}

static void obey(Daemon *daemon, Pending *pending)
{
    const NoticeFunction notice = daemon->options->notice;
    const Order order = pending->request.order;
    if (order == ORDER_STOP || (order == ORDER_STOP_AFTER_JOB && daemon->is_stopping)) {
        daemon->is_stopping = true;
        notice("asked to stop");
    } else if (daemon->is_stopping) {
        fail(&pending->failure, LLCL_ERROR_FILE, "`llcl run` is stopping");
    } else if (order == ORDER_STOP_AFTER_JOB) {
        daemon->is_finishing = true;
        notice("asked to stop once the running jobs are done");
    } else if (order == ORDER_PAUSE) {
        daemon->is_paused = true;
        notice("asked to pause; `llcl resume` goes on");
    } else if (order == ORDER_RESUME) {
        daemon->is_paused = daemon->is_finishing = false;
        notice("asked to resume");
    } else if (order == ORDER_SKIP && skip(daemon, pending->request.p, &pending->failure)) {
        notify(notice, "asked to skip M%u", pending->request.p);
    } else if (order == ORDER_RELOAD) {
        notice(reload(daemon, &pending->failure) ? "asked to reload the settings"
                                                 : pending->failure->message);
    }
}

/* For an order that has been carried out: fails it if a job that it stopped did not save. */
static bool check_saved(const Daemon *daemon, Pending *pending, const char *done)
{
    const uint32_t p = pending->request.p;
    return daemon->unsaved_us < pending->taken_us || (p && p != daemon->unsaved_p) ||
           fail(&pending->failure, LLCL_ERROR_FILE, "%s, but " UNSAVED_FORMAT, done,
                daemon->unsaved_p);
}

static char *conclude_skip(const Daemon *daemon, Pending *pending)
{
    const uint32_t p = pending->request.p;
    FOR_EACH_WORKER (worker, daemon)
        if (worker->is_leaving && worker->job.p == p)
            return NULL;
    if (!check_saved(daemon, pending, "skipped"))
        return NULL;
    bool has_line = false;
    for (unsigned i = 0; i < daemon->queues->len; i++) {
        const Queue *queue = daemon->queues->pdata[i];
        has_line |= first_line(queue, p) != NULL;
        if (!queue_is_changing(queue, p))
            continue;
        return g_get_monotonic_time() - pending->taken_us < MOVE_WAIT_US || !queue->trouble
                   ? NULL
                   : g_strdup_printf("M%u is saved, and its line will move later: %s", p,
                                     queue->trouble->message);
    }
    return g_strdup_printf("M%u is saved, and %s.", p,
                           has_line ? "is now the last job in its file" : "its line has gone");
}

/* The answer, or NULL while the order is under way. That of a stop is the daemon's end. */
static char *conclude(Daemon *daemon, Pending *pending)
{
    switch (pending->request.order) {
    case ORDER_STOP_AFTER_JOB:
    case ORDER_PAUSE:
        if (pending->request.order == ORDER_PAUSE ? !daemon->is_paused
                                                  : !daemon->is_finishing && !daemon->is_stopping)
            fail(&pending->failure, LLCL_ERROR_FILE, "`llcl resume` has called that off");
        else if (pending->request.order == ORDER_PAUSE && !daemon->is_stopping &&
                 workers_leave_jobs(daemon) && check_saved(daemon, pending, "paused"))
            return g_strdup("Paused: the jobs are saved, and the devices are free.");
        return NULL;
    case ORDER_RESUME:
        return g_strdup("Resumed.");
    case ORDER_SKIP:
        return conclude_skip(daemon, pending);
    case ORDER_RELOAD:
        return daemon->next_options || !check_saved(daemon, pending, "reloaded")
                   ? NULL
                   : g_strdup("The settings are reloaded.");
    default:
        return NULL;
    }
}

static gboolean has_path(const void *pending, const void *path)
{
    return g_str_equal(((const Pending *)pending)->request.path, path);
}

static void take_requests(Steering *steering, Daemon *daemon)
{
    const char *dir = daemon->options->names.dir;
    const OsStatus folder = os_path_status(dir);
    const int64_t now_us = g_get_monotonic_time();
    if (memcmp(folder.version, steering->folder.version, sizeof folder.version) == 0 &&
        now_us - steering->listed_us < LIST_US)
        return;
    steering->folder = folder;
    steering->listed_us = now_us;
    g_autoptr(GArray) requests = control_list(dir, steering->posted.token);
    for (unsigned i = 0; i < requests->len; i++) {
        const ControlRequest *request = &g_array_index(requests, ControlRequest, i);
        if (steering->requests->len >= MAX_REQUESTS ||
            g_ptr_array_find_with_equal_func(steering->requests, request->path, has_path, NULL)) {
            g_free(request->path);
            continue;
        }
        Pending *pending = g_memdup2(&(Pending){*request, .taken_us = now_us}, sizeof *pending);
        g_ptr_array_add(steering->requests, pending);
        obey(daemon, pending);
    }
}

/* A request is remembered for as long as its file is there, so it is obeyed once. */
static json_t *answer_requests(Steering *steering, Daemon *daemon)
{
    json_t *answers = json_object();
    for (unsigned i = steering->requests->len; i-- > 0;) {
        Pending *pending = steering->requests->pdata[i];
        const int64_t now_us = g_get_monotonic_time();
        if (!pending->text && !pending->failure) {
            pending->text = conclude(daemon, pending);
        } else if (!pending->answered_us) {
            pending->answered_us = now_us;
        } else if (now_us - pending->answered_us > ANSWER_US) {
            g_unlink(pending->request.path);
        }
        if (os_path_is_missing(pending->request.path))
            g_ptr_array_remove_index(steering->requests, i);
        else
            control_answer(answers, &pending->request, pending->text, pending->failure);
    }
    return answers;
}

static json_t *describe_workers(const Daemon *daemon)
{
    json_t *workers = json_array();
    FOR_EACH_WORKER (worker, daemon) {
        const DaemonDevice *device = daemon->options->devices->pdata[worker->index];
        g_autofree char *name = g_utf8_make_valid(device->name, -1);
        g_autofree char *trouble = worker_describe_trouble(worker);
        json_array_append_new(workers, json_pack("{ss ss* ss*}", "device", name, "pci", device->pci,
                                                 "trouble", trouble));
    }
    return workers;
}

void steering_serve(Steering *steering, Daemon *daemon)
{
    take_requests(steering, daemon);
    Presence *old = &steering->posted;
    Presence now = {old->pid,
                    old->token,
                    g_get_real_time(),
                    daemon->is_paused,
                    daemon->is_stopping || daemon->is_finishing,
                    describe_workers(daemon),
                    answer_requests(steering, daemon)};
    if (ABS(now.time_us - old->time_us) < PRESENCE_POST_US && now.is_paused == old->is_paused &&
        now.is_stopping == old->is_stopping && json_equal(now.workers, old->workers) &&
        json_equal(now.answers, old->answers)) {
        presence_clear(&now);
        return;
    }
    presence_post(steering->claim, &now);
    presence_clear(old);
    *old = now;
}

static gboolean is_answered(const void *data, const void *unused G_GNUC_UNUSED)
{
    const Pending *pending = data;
    return pending->text || pending->failure;
}

void steering_finish(Steering *steering, Daemon *daemon)
{
    const int64_t end_us = g_get_monotonic_time() + LAST_ANSWER_US;
    for (; g_get_monotonic_time() < end_us; g_usleep(LAST_POLL_US)) {
        steering_serve(steering, daemon);
        if (!g_ptr_array_find_with_equal_func(steering->requests, NULL, is_answered, NULL))
            return;
    }
}
