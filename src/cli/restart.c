#include "cli/restart.h"

#include "cli/output.h"

#include <fcntl.h>
#include <unistd.h>

/* Holds "<iteration> <restarts at that iteration>". */
#define VARIABLE "LLCL_RESTARTED"
#define MAX_RESTARTS 2

static char **arguments;

void restart_init(char **argv)
{
    arguments = argv;
}

char **restart_command(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, program && g_file_test(program, G_FILE_TEST_IS_EXECUTABLE)
                                    ? program
                                    : "/proc/self/exe");
    g_strv_builder_addv(builder, (const char **)arguments);
    return g_strv_builder_end(builder);
}

bool restart_has_happened(void)
{
    return g_getenv(VARIABLE);
}

void restart_process(uint32_t iteration, const char *reason)
{
    char *rest = NULL;
    uint64_t restarts = 0;
    if (restart_has_happened() && g_ascii_strtoull(g_getenv(VARIABLE), &rest, 10) >= iteration)
        restarts = g_ascii_strtoull(rest, NULL, 10);
    if (restarts >= MAX_RESTARTS)
        return;

    output_noticef("%s; starting again as a new process", reason);
    g_autofree char *record = g_strdup_printf("%u %u", iteration, (unsigned)restarts + 1);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), VARIABLE, record, true);
    /* A driver's open descriptors would keep its old context alive. */
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    output_restore();
    g_auto(GStrv) command = restart_command();
    execve(command[0], command + 1, environment);
}
