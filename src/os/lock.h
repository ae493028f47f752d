/* A lock on a file, until that is closed or the process ends in any way. It keeps nobody from
 * reading. On a file system without locks, it holds only among the processes of one machine.
 *
 * `path` is the one that the file was opened by. */
#pragma once

#include "os/file.h"

/* Never waits: fails with G_FILE_ERROR_AGAIN. */
bool os_lock_take(OsFile *file, const char *path, GError **error);

/* Whether another has it. Asking gets in nobody's way. */
bool os_lock_is_taken(OsFile *file, const char *path);

/* Whether the file has been deleted or replaced, so that its lock keeps nobody out. */
bool os_lock_is_lost(OsFile *file, const char *path);
