/* How the functions of this folder fail. The message is only the system's reason, such as "No space
 * left on device"; the caller says what it was doing, and makes the error one of llcl's. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    OS_ERROR_FAILED,
    OS_ERROR_MISSING,
    OS_ERROR_DENIED,
    OS_ERROR_TAKEN,      /* Another has the name or the lock. */
    OS_ERROR_DAMAGED,    /* The disk cannot deliver. */
    OS_ERROR_OTHER_DISK, /* A rename cannot go there. */
} OsError;
