/* From errors and outcomes to exit statuses. */
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "daemon/hook.h"

#include <stdlib.h>

bool fail_quietly(GError **error, LlclError code)
{
    return fail(error, code, "%s", "");
}

int exit_status(const GError *error)
{
    if (error && *error->message)
        output_noticef(TROUBLE "%s", error->message);
    hook_finish(HOOK_WAIT_US);
    if (!error)
        return STATUS_DONE;
    switch (error->code) {
    case LLCL_ERROR_STOPPED:
        return STATUS_SIGNAL + signals_received();
    case LLCL_ERROR_MISMATCH:
        return STATUS_MISMATCH;
    case LLCL_ERROR_USAGE:
    case LLCL_ERROR_DAMAGED:
        return STATUS_USAGE;
    case LLCL_ERROR_FILE:
    case LLCL_ERROR_BUSY:
        return STATUS_FILE;
    default:
        return STATUS_DEVICE;
    }
}

bool finish_outcome(RunOutcome *outcome, GError **error)
{
    if (outcome->abandoned)
        _Exit(exit_status(outcome->error));
    return error_pass_on(error, &outcome->error);
}
