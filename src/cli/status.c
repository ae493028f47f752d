/* From errors and outcomes to exit statuses. */
#include "cli/commands.h"
#include "cli/output.h"

#include <stdlib.h>

int report_error(const GError *error)
{
    output_notice(error->message);
    switch (error->code) {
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

int finish_outcome(RunOutcome *outcome, int status, GError **error)
{
    if (outcome->abandoned)
        _Exit(outcome->error ? report_error(outcome->error) : status);
    if (outcome->error)
        g_propagate_error(error, g_steal_pointer(&outcome->error));
    return status;
}
