/* llcl stop, pause, resume, skip and reload */
#include "cli/commands.h"
#include "cli/output.h"
#include "daemon/control.h"
#include "math/exponent.h"

static bool give_order(const Settings *settings, const char *command, char **rest, Order order,
                       uint32_t p, GError **error)
{
    if (*rest)
        return fail(error, LLCL_ERROR_USAGE, "`llcl %s` takes no \"%s\"", command, *rest);
    g_autofree char *answer =
        control_send(settings->run.storage.dir, order, p, output_notice, error);
    if (answer)
        output_line(
            json_pack("{ss ss ss}", "type", "answer", "command", command, "message", answer), "%s",
            answer);
    return answer;
}

bool stop_command(Settings *settings, char **operands, GError **error)
{
    return give_order(settings, "stop", operands,
                      settings->after_job ? ORDER_STOP_AFTER_JOB : ORDER_STOP, 0, error);
}

bool pause_command(Settings *settings, char **operands, GError **error)
{
    return give_order(settings, "pause", operands, ORDER_PAUSE, 0, error);
}

bool resume_command(Settings *settings, char **operands, GError **error)
{
    return give_order(settings, "resume", operands, ORDER_RESUME, 0, error);
}

bool skip_command(Settings *settings, char **operands, GError **error)
{
    uint32_t p = 0;
    if (g_strv_length(operands) != 1)
        return fail(error, LLCL_ERROR_USAGE, "give one exponent, as in `llcl skip M82589933`");
    return exponent_parse(*operands, &p, error) &&
           give_order(settings, "skip", operands + 1, ORDER_SKIP, p, error);
}

bool reload_command(Settings *settings, char **operands, GError **error)
{
    return give_order(settings, "reload", operands, ORDER_RELOAD, 0, error);
}
