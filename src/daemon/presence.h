/* What a daemon shows of itself to other runs of llcl: its claim on the folder. */
#pragma once

#include "base/claim.h"

/* `devices` names each worker's, and ends with NULL. */
Claim *presence_claim(const char *dir, char *const *devices, GError **error);

/* The devices of the daemon that runs in the folder, and its process; or NULL. */
char **presence_find(const char *dir, int *pid);
