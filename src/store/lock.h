/* The lock on a file F that GIMPS programs share: whoever creates F.lck has it, until deleting it.
 *
 * Nobody can tell whether another program's lock is stale. llcl's own names a file that it has a
 * claim on, as a symbolic link or failing that in its contents. So one that a crash left is known
 * for what it is, and taken over. */
#pragma once

#include "base/claim.h"

/* Whoever must have a lock tries for ever, this far apart, and says so after this many tries. */
#define LOCK_PAUSE_US 20000
#define LOCK_QUIET_TRIES 50

typedef struct Lock Lock;

/* Never waits: fails with LLCL_ERROR_BUSY. */
Lock *lock_try(const char *path, GError **error);
void lock_release(Lock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lock, lock_release)

/* Removes the lock if a crash of llcl left it. */
void lock_clear_stale(const char *path);

/* Waits a second for a claim that its holders keep for a moment only. NULL if it cannot be had. */
Claim *lock_claim_briefly(const char *dir, const char *name);
