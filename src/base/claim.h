/* A file that one process has to itself, until it closes the descriptor or ends in any way. Others
 * can see that it does, and read what it has posted there, without getting in its way. */
#pragma once

#include "base/error.h"

/* Returns the descriptor, or -1. Fails with LLCL_ERROR_BUSY if another has the claim. */
int claim_take(const char *path, GError **error);

/* The same, but waits its turn. */
int claim_await(const char *path, GError **error);

/* Not synced, and a failure is ignored. */
void claim_post(int claim, const char *text);

/* What the holder has posted, which may be "", or NULL if there is no holder. */
char *claim_read(const char *path);
