/* From errors and outcomes to exit statuses. */
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/signals.h"

#include <stdlib.h>

bool fail_quietly(GError **error, LlclError code)
{
    return fail(error, code, "%s", "");
}

int exit_status(const GError *error)
{
    if (!error)
        return STATUS_DONE;
    if (*error->message)
        output_notice(error->message);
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
