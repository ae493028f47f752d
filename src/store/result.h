/* Results, as PrimeNet's JSON lines in results.txt. */
#pragma once

#include "store/checkpoint.h"

/* The line, with no newline, for a test's final state. `user` and `computer` may be NULL. */
char *result_format(const Checkpoint *final, const char *user, const char *computer);

/* Appends the line durably, unless it is already there; so after a crash, just call this again. */
bool result_append(const char *dir, const char *line, GError **error);
