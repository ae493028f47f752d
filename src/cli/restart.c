#include "cli/restart.h"

#include "cli/config_file.h"
#include "cli/output.h"
#include "daemon/hook.h"
#include "os/process.h"
#include "os/terminal.h"

/* Holds "<iteration> <restarts at that iteration>". */
#define VARIABLE "LLCL_RESTARTED"
#define MAX_RESTARTS 2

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

    output_noticef(TROUBLE "%s; starting again as a new process", reason);
    hook_finish(0);
    g_autofree char *record = g_strdup_printf("%u %u", iteration, (unsigned)restarts + 1);
    g_auto(GStrv) environment =
        g_environ_setenv(config_file_pass_on(settings), VARIABLE, record, true);
    os_stderr_restore();
    /* A driver's open files would keep its old context alive, so none is passed on. */
    os_process_restart(settings->arguments, environment);
}
