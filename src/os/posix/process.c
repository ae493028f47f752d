#include "os/process.h"

#include "os/posix/posix.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM "/proc/self/exe"

/* Where a child has the pipe to its parent. */
#define PIPE 3

struct OsChild {
    GPid pid;
    int pipe; /* -1 once it is closed. */
    bool leads_group;
};

void os_process_init(char **arguments)
{
    g_autofree char *name = g_path_get_basename(arguments[0]);
    /* It would be "exe" in a process that was started through PROGRAM. */
    prctl(PR_SET_NAME, name);
}

int os_process_id(void)
{
    return getpid();
}

void os_process_restart(char **arguments, char **environment)
{
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    execve(PROGRAM, arguments, environment);
}

static void bind_to_parent(void *parent)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != GPOINTER_TO_INT(parent))
        _exit(EXIT_FAILURE);
}

static bool make_pipe(int ends[2], GError **error)
{
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0)
        return true;
    posix_fail(error);
    g_prefix_error(error, "cannot make a pipe: ");
    return false;
}

/* Only the parent speaks to the service manager. */
static char **without_service(char **environment)
{
    return g_environ_unsetenv(environment, "NOTIFY_SOCKET");
}

OsChild *os_child_start(char **arguments, char **environment, GError **error)
{
    int ends[2];
    if (!make_pipe(ends, error))
        return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, PROGRAM);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_auto(GStrv) variables = without_service(g_strdupv(environment));
    OsChild child = {.pipe = ends[0]};
    const bool started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)command, (const char *const *)variables,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO, bind_to_parent,
        GINT_TO_POINTER(getpid()), -1, -1, -1, &ends[1], (int[]){PIPE}, 1, &child.pid, NULL, NULL,
        NULL, error);
    close(ends[1]);
    if (!started)
        close(ends[0]);
    return started ? g_memdup2(&child, sizeof child) : NULL;
}

/* It would inherit the signals that llcl blocks, and get the terminal's. */
static void set_apart(void *unused G_GNUC_UNUSED)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
}

/* The input is in the pipe before the program starts, so it need not read. */
OsChild *os_program_start(const char *path, const char *dir, const char *input, GError **error)
{
    int ends[2];
    if (!make_pipe(ends, error))
        return NULL;
    const bool is_written = write(ends[1], input, strlen(input)) >= 0 || posix_fail(error);
    close(ends[1]);
    g_auto(GStrv) variables = without_service(g_get_environ());
    OsChild child = {.pipe = -1, .leads_group = true};
    const bool started = is_written && g_spawn_async_with_fds(
                                           dir, (char *[]){(char *)path, NULL}, variables,
                                           G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                                               G_SPAWN_STDERR_TO_DEV_NULL,
                                           set_apart, NULL, &child.pid, ends[0], -1, -1, error);
    close(ends[0]);
    return started ? g_memdup2(&child, sizeof child) : NULL;
}

bool os_child_ask_to_stop(OsChild *child)
{
    return kill(child->pid, SIGTERM) == 0;
}

void os_child_kill(OsChild *child)
{
    kill(child->leads_group ? -child->pid : child->pid, SIGKILL);
}

void os_children_wait(OsChild *const *children, unsigned count, int timeout_ms)
{
    g_autofree struct pollfd *pipes = g_new(struct pollfd, count);
    for (unsigned i = 0; i < count; i++)
        pipes[i] = (struct pollfd){children[i] ? children[i]->pipe : -1, POLLIN, 0};
    poll(pipes, count, timeout_ms);
}

bool os_child_is_ending(const OsChild *child)
{
    return child->pipe < 0;
}

bool os_child_receive(OsChild *child, GString *received)
{
    const size_t before = received->len;
    char part[4096];
    ssize_t count = -1;
    while (child->pipe >= 0 && (count = read(child->pipe, part, sizeof part)) > 0)
        g_string_append_len(received, part, count);
    if (count == 0) {
        close(child->pipe);
        child->pipe = -1;
    }
    return received->len > before;
}

bool os_child_collect(OsChild *child, GString *received, OsExit *ending)
{
    int status;
    if (waitpid(child->pid, &status, WNOHANG) != child->pid)
        return false;
    if (received)
        os_child_receive(child, received);
    *ending = (OsExit){WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                       WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status)) : NULL};
    if (child->pipe >= 0)
        close(child->pipe);
    g_free(child);
    return true;
}

void os_child_init(void)
{
    fcntl(PIPE, F_SETFD, FD_CLOEXEC);
}

bool os_child_send(const char *text)
{
    return write(PIPE, text, strlen(text)) > 0;
}
