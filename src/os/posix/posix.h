/* What the files of this folder share. */
#pragma once

#include "os/file.h"

/* These give errno's reason, and return false. */
bool posix_fail(GError **error);
bool posix_fail_as(GError **error, OsError code);

struct OsFile {
    int descriptor;
    int stand_in; /* A socket that stands for its lock, where it cannot have one; or -1. */
};

static inline int descriptor_of(const OsFile *file)
{
    return file ? file->descriptor : -1;
}
