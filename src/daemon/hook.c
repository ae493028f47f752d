#include "daemon/hook.h"

#include "base/background.h"
#include "os/path.h"
#include "os/process.h"
#include "store/log.h"

/* Events take turns, so that a quick hook has them in order; but a slow one keeps the next waiting
 * only so long. */
#define TURN_US G_USEC_PER_SEC
#define LIMIT_US G_TIME_SPAN_MINUTE
#define POLL_US 5000

/* With so many waiting, further errors are left to the log. */
#define MAX_WAITING 100

typedef struct {
    const char *program, *dir, *type; /* Interned. */
    NoticeFunction notice;
    char *input;
    OsChild *process;
} Call;

static GMutex lock; /* For these three. */
static Call model;
static GThreadPool *turns;
static int64_t finish_us = INT64_MAX;

void hook_set(const char *program, const char *dir, NoticeFunction notice)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    model = (Call){g_intern_string(program), g_intern_string(dir), .notice = notice};
}

static void await_end(Background *background)
{
    const Call *call = background_data(background);
    const int64_t end_us = g_get_monotonic_time() + LIMIT_US;
    bool is_killed = false;
    OsExit ending;
    while (!os_child_collect(call->process, NULL, &ending)) {
        is_killed = g_get_monotonic_time() > end_us;
        if (is_killed)
            os_child_kill(call->process);
        g_usleep(background_is_dropped(background) ? 20 * POLL_US : POLL_US);
    }
    if (ending.cause)
        notify(call->notice, "the hook %s failed on the event %s: %s", call->program, call->type,
               is_killed ? "it was killed after a minute" : ending.cause);
    else if (ending.status)
        notify(call->notice, "the hook %s failed on the event %s, with status %d", call->program,
               call->type, ending.status);
}

static bool may_wait(int64_t start_us)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return g_get_monotonic_time() < MIN(start_us + TURN_US, finish_us);
}

static void take_turn(void *data, void *unused G_GNUC_UNUSED)
{
    Call *call = data;
    g_autoptr(GError) failure = NULL;
    call->process = os_program_start(call->program, call->dir, call->input, &failure);
    g_free(call->input);
    if (!call->process) {
        notify(call->notice, "the hook cannot be run: %s", failure->message);
        g_free(call);
        return;
    }
    g_autoptr(Background) waiting = background_start("hook", await_end, call, g_free);
    for (const int64_t start_us = g_get_monotonic_time();
         may_wait(start_us) && !background_is_done(waiting, POLL_US);)
        continue;
}

void hook_send(json_t *event)
{
    json_auto_t *object = event;
    const char *type = g_intern_string(json_string_value(json_object_get(object, "type")));
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!model.program || !type)
        return;
    if (!turns)
        turns = g_thread_pool_new(take_turn, NULL, 1, true, NULL);
    if (g_str_equal(type, "error") && g_thread_pool_unprocessed(turns) >= MAX_WAITING)
        return;
    g_autofree char *time = log_time_now(), *place = os_path_resolve(model.dir);
    g_autofree char *dir = g_utf8_make_valid(place ? place : model.dir, -1);
    json_object_update_new(object, json_pack("{ss ss}", "time", time, "dir", dir));
    g_autofree char *text = json_dumps(object, JSON_ENSURE_ASCII);
    Call *call = g_memdup2(&model, sizeof model);
    call->type = type;
    call->input = g_strconcat(text, "\n", NULL);
    g_thread_pool_push(turns, call, NULL);
}

void hook_finish(int64_t timeout_us)
{
    g_mutex_lock(&lock);
    GThreadPool *pool = g_steal_pointer(&turns);
    finish_us = g_get_monotonic_time() + timeout_us;
    g_mutex_unlock(&lock);
    if (pool)
        g_thread_pool_free(pool, false, true);
}
