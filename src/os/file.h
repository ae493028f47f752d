/* The bytes of files. What is created here is open to all who may write to its folder, and a file
 * system that cannot sync counts as synced.
 *
 * Functions of this folder fail with a GFileError whose message is only the system's reason. The
 * caller says what it was doing, and makes the error one of llcl's. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* No child process inherits it. Every call takes NULL as a file with which nothing can be done. */
typedef struct OsFile OsFile;

typedef enum { OS_TO_READ, OS_TO_CHANGE, OS_TO_CHANGE_OR_CREATE } OsFileUse;

OsFile *os_file_open(const char *path, OsFileUse use, GError **error);
void os_file_close(OsFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OsFile, os_file_close)

/* 0 for a pipe or a device. */
bool os_file_size(OsFile *file, size_t *size, GError **error);

/* Reads on, and takes no more than `room` bytes from the file. *count is 0 at the end or on
 * failure. */
bool os_file_read(OsFile *file, void *data, size_t room, size_t *count, GError **error);

/* These two leave the place that reading has reached. The second is not synced, and may fail. */
bool os_file_starts_with(OsFile *file, GBytes *bytes);
void os_file_post(OsFile *file, const void *data, size_t size);

/* Writes over the start of the file, and syncs. */
bool os_file_overwrite(OsFile *file, GBytes *contents, GError **error);

/* Cuts the file to `size` and syncs, unless it no longer has `old_size`. */
bool os_file_shorten(OsFile *file, size_t old_size, size_t size, GError **error);

/* Creates the file if need be, and takes back what a failure cut short. */
bool os_file_append(const char *path, GBytes *contents, bool sync, GError **error);

/* Writes and syncs a file that is to replace the one at `path`, with its permissions and, if
 * possible, its owner. Returns its path: that one, a dot, and six capitals or digits. */
char *os_file_write_replacement(const char *path, GBytes *contents, GError **error);

/* Creates a symbolic link to `text` or, where there are none, a file that holds it. Of all programs
 * that try, one succeeds, and the others get G_FILE_ERROR_EXIST. */
bool os_file_create_marker(const char *path, const char *text, GError **error);

/* Tells the system that the file will not be read again soon. */
void os_file_uncache(const char *path);

/* A new name is durable only once its folder is synced. */
bool os_folder_sync(const char *dir, GError **error);
