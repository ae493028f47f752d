/* Results, as PrimeNet's JSON lines. */
#pragma once

#include "base/text.h"
#include "jobs/kind.h"

/* The line, in ASCII and with no newline. It starts with `keys`, whose reference it takes. The two
 * names may be NULL. */
char *result_format(const Checkpoint *final, json_t *keys, const char *user, const char *computer);

/* What such a line says, once it has been read back from a checkpoint. */
Result result_parse(const char *line);

/* The known factors of any program's result, as in a Task; or NULL. */
char *result_known_factors(const json_t *result);

/* A file that is not there is empty. */
Text *result_read_file(const char *path, GError **error);

/* Adds the file's lines, without white space at their ends, and returns the memory that holds them.
 * It copies nothing, and so is much faster than text_next_line. */
char *result_read_lines(const char *path, GPtrArray *lines, GError **error);

/* Whether the file holds the line. */
bool result_is_recorded(const char *path, const char *line);

/* Appends the line durably under the file's lock, unless it is already there; so after a crash,
 * just call this again. Fails with LLCL_ERROR_BUSY where another has the lock. */
bool result_append(const char *path, const char *line, GError **error);
