/* A file that one process has to itself, until it releases the claim or ends in any way. Others can
 * see that it does, and read what it has posted there, without getting in its way.
 *
 * On a file system without locks, a claim holds only among the processes of one machine. */
#pragma once

#include "base/error.h"

typedef struct Claim Claim;

/* Fails with LLCL_ERROR_BUSY if another has the claim. */
Claim *claim_take(const char *path, GError **error);
void claim_release(Claim *claim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Claim, claim_release)

/* Whether the file has been deleted or replaced, so that the claim keeps nobody out. */
bool claim_is_lost(const Claim *claim);

/* Takes a lost claim again, with its post, and first makes the folders that are missing. */
bool claim_renew(Claim *claim, GError **error);

/* Not synced, and a failure is ignored. */
void claim_post(Claim *claim, const char *text);

/* What the holder has posted, which may be "", or NULL if there is no holder. */
char *claim_read(const char *path);
