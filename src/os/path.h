/* Names and folders, beyond what GLib does with them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    enum { OS_UNREACHABLE, OS_PLAIN_FILE, OS_FOLDER, OS_PIPE_OR_DEVICE } kind;
    uint64_t bytes;
    int64_t written_us;  /* As g_get_real_time counts. */
    uint64_t version[4]; /* Differs once it has been changed or replaced. */
} OsStatus;

/* Of what the path leads to. All is zero if that is unreachable. */
OsStatus os_path_status(const char *path);

/* Whether it surely leads nowhere, as opposed to somewhere out of reach. */
bool os_path_is_missing(const char *path);

/* Fails with G_FILE_ERROR_ACCES if it is permission that this user lacks. */
bool os_path_check_writable(const char *path, GError **error);

/* The whole path without links, or NULL if it leads nowhere. */
char *os_path_resolve(const char *path);

/* NULL if it has been deleted. */
char *os_folder_current(void);

/* Makes one folder unless it is there, with `mode` as for g_mkdir, and open as files are. */
bool os_folder_make(const char *path, unsigned mode, GError **error);

/* The paths whose names match a regular expression whole, sorted by their bytes. Unlike GDir, this
 * tells a failure from the end of the folder. */
GPtrArray *os_folder_list(const char *dir, const char *pattern, GError **error);
