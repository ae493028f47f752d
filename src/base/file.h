/* Whole files, with failures as llcl's errors. */
#pragma once

#include "base/error.h"

/* Fails with LLCL_ERROR_DAMAGED for a file that is larger than `max_bytes` or that the disk cannot
 * deliver, and otherwise with LLCL_ERROR_FILE. */
GBytes *file_read(const char *path, size_t max_bytes, GError **error);

/* Tells the system that the file will not be read again soon. */
void file_uncache(const char *path);

/* Writes, syncs, renames into place and syncs the folder: after a crash the file is old or new. It
 * keeps its permissions, and a symbolic link to it stays one. */
bool file_replace(const char *path, GBytes *contents, GError **error);

/* Appends in place, creating the file if need be. With `durable`, syncs it and its folder. */
bool file_append(const char *path, GBytes *contents, bool durable, GError **error);

/* Makes sure, durably, that the file exists. */
bool file_touch(const char *path, GError **error);

/* Creates the folder and those above it, as far as they are missing. */
bool file_make_dir(const char *path, int mode, GError **error);

/* Renames the file, and syncs the folder that it is then in. */
bool file_move(const char *from, const char *to, GError **error);

/* The names in a folder that match a regular expression whole, sorted by their bytes. */
GPtrArray *file_list(const char *dir, const char *pattern, GError **error);

/* Deletes those, as far as it can. */
void file_remove_matching(const char *dir, const char *pattern);

/* Matches what file_replace adds to the name of its temporary file, which a crash may leave. */
#define FILE_TEMPORARY_SUFFIX "\\.[A-Z0-9]{6}"

/* Fails with LLCL_ERROR_FILE, giving errno's reason why `action` could not be done to `path`. */
bool file_fail(GError **error, const char *action, const char *path);
