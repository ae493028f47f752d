/* Other programs that have a plain file open, and take no lock. */
#pragma once

#include "os/file.h"

typedef enum {
    WRITERS_NONE,
    WRITERS_SOME,    /* A program has it open for writing. */
    WRITERS_UNKNOWN, /* It is another user's, or the file system cannot tell. */
} Writers;

Writers os_writers_find(const char *path);

/* Succeeds only if nobody else has the file open. Whoever opens it then waits, for a while. */
bool os_writers_keep_out(OsFile *file);

/* Whether that still holds, with nobody waiting. */
bool os_writers_are_out(OsFile *file);
void os_writers_let_in(OsFile *file);
