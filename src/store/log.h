/* A log whose lines start with their time. Any process may append. At LOG_MAX_BYTES it becomes
 * <name>.1, in place of the one before. Nothing is synced. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LOG_NAME "llcl.log"
#define LOG_MAX_BYTES (2 << 20)

/* `source`, such as "[worker 0] ", follows the time in each line of the text. */
bool log_append(const char *path, const char *source, const char *text, bool is_error,
                GError **error);

/* The last lines that tell of errors, from the oldest. Each is its time, a space, and its text. */
GPtrArray *log_last_errors(const char *path, unsigned most);

/* The local time in ISO 8601's form. */
char *log_time_now(void);
