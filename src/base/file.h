/* Whole files, with failures as llcl's errors. */
#pragma once

#include "base/error.h"
#include "os/file.h"
#include "os/path.h"

/* Fails with LLCL_ERROR_DAMAGED for a file that is larger than `max_bytes` or that the disk cannot
 * deliver, and otherwise with LLCL_ERROR_FILE. It may be a pipe or a device. */
GBytes *file_read(const char *path, size_t max_bytes, GError **error);

/* The same from an open file, from where that stands. `path` is for messages. */
GBytes *file_read_from(OsFile *file, const char *path, size_t max_bytes, GError **error);

/* The same for a file that llcl also writes: it must be a plain one, and is empty if missing. */
GBytes *file_read_kept(const char *path, size_t max_bytes, GError **error);

/* Whether its folder has the name, be it only for a link that leads nowhere. */
#define file_is_named(path) g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK)

/* Fails if such a link is on the path. What it stands for is out of reach, and not empty. */
bool file_check_links(const char *path, GError **error);

/* Also fails for a folder, a pipe or a device. */
bool file_check_plain(const char *path, GError **error);

/* Writes, syncs, renames into place and syncs the folder: after a crash the file is old or new. It
 * keeps its permissions and, where llcl may give it, its owner; a symbolic link to it stays one. */
bool file_replace(const char *path, GBytes *contents, GError **error);

/* Appends in place, creating the file if need be, and takes back what a failure cut short. With
 * `durable`, syncs the file and its folder. */
bool file_append(const char *path, GBytes *contents, bool durable, GError **error);

/* Makes sure, durably, that the file exists. */
bool file_touch(const char *path, GError **error);

/* Creates the folder and those above it, as far as they are missing. */
bool file_make_dir(const char *path, unsigned mode, GError **error);

/* Makes it the current folder. `action` is as for file_fail. */
bool file_enter_dir(const char *path, const char *action, GError **error);

/* Durably, and also to another file system. After a crash it may be in both places, whole. */
bool file_move(const char *from, const char *to, GError **error);

/* Renames it to <path>.<reason>-<n>, with the first n that is free, and returns that. */
char *file_set_aside(const char *path, const char *reason, GError **error);

/* The paths in a folder whose names match a regular expression whole, sorted by their bytes. */
GPtrArray *file_list(const char *dir, const char *pattern, GError **error);

/* For each of those, the uint32_t after its last dash. Empty on failure. */
GArray *file_list_numbers(const char *dir, const char *pattern, GError **error);

/* Deletes those, as far as it can. */
void file_remove_matching(const char *dir, const char *pattern);

/* Matches what file_replace adds to the name of its temporary file, which a crash may leave. */
#define FILE_TEMPORARY_SUFFIX "\\.[A-Z0-9]{6}"

/* Deletes those of one file. */
void file_remove_temporaries(const char *path);

/* Turns the failure that src/os left in *error into LLCL_ERROR_FILE: "cannot <action> <path>:
 * <reason>". Returns false. */
bool file_fail(GError **error, const char *action, const char *path);
