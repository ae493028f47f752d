#include "cli/restart.h"

#include "cli/config_file.h"
#include "cli/output.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Holds "<iteration> <restarts at that iteration>". */
#define VARIABLE "LLCL_RESTARTED"
#define MAX_RESTARTS 2

/* The running program itself, also after an upgrade has put another under its name. */
#define PROGRAM "/proc/self/exe"

static char **arguments;

void restart_init(char **argv)
{
    arguments = argv;
    g_autofree char *name = g_path_get_basename(argv[0]);
    /* It would be "exe" in a process that was started through PROGRAM. */
    prctl(PR_SET_NAME, name);
}

char **restart_command(void)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, PROGRAM);
    g_strv_builder_addv(builder, (const char **)arguments);
    return g_strv_builder_end(builder);
}

bool restart_has_happened(void)
{
    return g_getenv(VARIABLE);
}

void restart_process(const Settings *settings, uint32_t iteration, const char *reason)
{
    char *rest = NULL;
    uint64_t restarts = 0;
    if (restart_has_happened() && g_ascii_strtoull(g_getenv(VARIABLE), &rest, 10) >= iteration)
        restarts = g_ascii_strtoull(rest, NULL, 10);
    if (restarts >= MAX_RESTARTS)
        return;

    output_noticef("%s; starting again as a new process", reason);
    g_autofree char *record = g_strdup_printf("%u %u", iteration, (unsigned)restarts + 1);
    g_auto(GStrv) environment =
        g_environ_setenv(config_file_pass_on(settings), VARIABLE, record, true);
    /* A driver's open descriptors would keep its old context alive. */
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    output_restore();
    g_auto(GStrv) command = restart_command();
    execve(command[0], command + 1, environment);
}
