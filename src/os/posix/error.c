#include "os/posix/posix.h"

#include <errno.h>

bool posix_fail_as(GError **error, OsError code)
{
    const char *reason = g_strerror(errno);
    g_set_error_literal(error, g_quark_from_static_string("llcl-os-error"), (int)code, reason);
    return false;
}

bool posix_fail(GError **error)
{
    return posix_fail_as(error, errno == ENOENT   ? OS_ERROR_MISSING
                                : errno == EACCES ? OS_ERROR_DENIED
                                : errno == EEXIST ? OS_ERROR_TAKEN
                                : errno == EIO    ? OS_ERROR_DAMAGED
                                : errno == EXDEV  ? OS_ERROR_OTHER_DISK
                                                  : OS_ERROR_FAILED);
}
