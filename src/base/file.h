/* Whole files, with failures as llcl's errors. */
#pragma once

#include "base/error.h"

/* Fails with LLCL_ERROR_DAMAGED for a file that is larger than `max_bytes` or that the disk cannot
 * deliver, and otherwise with LLCL_ERROR_FILE. */
GBytes *file_read(const char *path, size_t max_bytes, GError **error);

/* Writes, syncs, renames into place and syncs the folder: after a crash the file is old or new. */
bool file_replace(const char *path, GBytes *contents, GError **error);

/* Whether this is a temporary file that a crash in file_replace left, of a name ending in `suffix`.
 */
bool file_is_leftover(const char *name, const char *suffix);

/* Fails with LLCL_ERROR_FILE, giving errno's reason why `action` could not be done to `path`. */
bool file_fail(GError **error, const char *action, const char *path);
