/* What a daemon shows of itself: its claim on the folder, and its word to systemd. */
#pragma once

#include "base/claim.h"

/* `devices` names each worker's, and ends with NULL. */
Claim *service_claim(const char *dir, char *const *devices, GError **error);

/* The devices of the daemon that runs in the folder, and its process; or NULL. */
char **service_find(const char *dir, int *pid);

/* As for sd_notify. Does nothing outside systemd, or in a build without it. */
void service_notify(const char *state);
