/* What the files of this folder share. */
#pragma once

#include "os/file.h"

#include <errno.h>

/* Gives errno's reason, and returns false. */
static inline bool posix_fail(GError **error)
{
    g_set_error_literal(error, G_FILE_ERROR, (int)g_file_error_from_errno(errno),
                        g_strerror(errno));
    return false;
}

struct OsFile {
    int descriptor;
    int stand_in; /* A socket that stands for its lock, where it cannot have one; or -1. */
};

static inline int descriptor_of(const OsFile *file)
{
    return file ? file->descriptor : -1;
}
