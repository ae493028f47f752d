#include "daemon/child.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define VARIABLE "LLCL_JOB"
#define FORMAT "[i i i s [i i i s i i s]]"
#define PIPE 3
#define BEAT_US 500000

static void bind_to_parent(void *parent)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != GPOINTER_TO_INT(parent))
        _exit(EXIT_FAILURE);
}

bool child_start(Child *child, char **command, char **environment, const ChildOrders *orders,
                 GError **error)
{
    const Job *job = &orders->job;
    json_auto_t *list =
        json_pack(FORMAT, orders->worker, orders->workers, orders->queue, orders->device, job->p,
                  job->length, job->task.kind, job->task.aid, job->task.squarings,
                  job->task.residue_type, job->task.factors ? job->task.factors : "");
    g_autofree char *text = json_dumps(list, 0);
    g_auto(GStrv) variables = g_environ_unsetenv(
        g_environ_setenv(g_strdupv(environment), VARIABLE, text, true), "NOTIFY_SOCKET");
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return fail(error, LLCL_ERROR_FILE, "cannot make a pipe: %s", g_strerror(errno));
    *child = (Child){.pipe = ends[0]};
    const bool started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)command, (const char *const *)variables,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO, bind_to_parent,
        GINT_TO_POINTER(getpid()), -1, -1, -1, &ends[1], (int[]){PIPE}, 1, &child->pid, NULL, NULL,
        NULL, error);
    close(ends[1]);
    if (!started) {
        close(ends[0]);
        child->pid = 0;
    }
    return started;
}

bool child_poll(Child *child, int64_t waited_us, int *wait_status)
{
    char beats[256];
    const ssize_t count = child->pipe >= 0 ? read(child->pipe, beats, sizeof beats) : -1;
    child->silent_us = count > 0 ? 0 : child->silent_us + waited_us;
    const bool has_ended = waitpid(child->pid, wait_status, WNOHANG) == child->pid;
    if (child->pipe >= 0 && (count == 0 || has_ended)) {
        close(child->pipe);
        child->pipe = -1;
    }
    if (has_ended)
        child->pid = 0;
    return has_ended;
}

bool child_read_orders(ChildOrders *orders)
{
    json_auto_t *list = g_getenv(VARIABLE) ? json_loads(g_getenv(VARIABLE), 0, NULL) : NULL;
    Job *job = &orders->job;
    const char *device, *aid, *factors;
    *job = (Job){0};
    if (json_unpack(list, FORMAT, &orders->worker, &orders->workers, &orders->queue, &device,
                    &job->p, &job->length, &job->task.kind, &aid, &job->task.squarings,
                    &job->task.residue_type, &factors))
        return false;
    orders->device = g_intern_string(device);
    task_set_aid(&job->task, aid);
    job->task.factors = *factors ? g_intern_string(factors) : NULL;
    fcntl(PIPE, F_SETFD, FD_CLOEXEC);
    return true;
}

void child_beat(void)
{
    static int64_t last_us;
    const int64_t now_us = g_get_monotonic_time();
    if (now_us - last_us >= BEAT_US && write(PIPE, "", 1) == 1)
        last_us = now_us;
}
