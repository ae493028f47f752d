/* What a daemon shows of itself to other runs of llcl: its claim on the folder, and a post there.
 */
#pragma once

#include "base/claim.h"

#include <jansson.h>
#include <stdint.h>

/* A daemon that has not posted for three times this long has hung. */
#define PRESENCE_POST_US (10 * G_USEC_PER_SEC)

typedef struct {
    int pid;
    uint32_t token; /* Tells it from other daemons of the folder; 0 if it takes no requests. */
    int64_t time_us;
    bool is_paused, is_stopping;
    json_t *workers; /* Objects with `device` and, where they apply, `pci` and `trouble`. */
    json_t *answers; /* To requests, by their names; see control.h. */
} Presence;

/* It is never released, so that whoever waits for its end waits for the process's. */
Claim *presence_claim(const char *dir, GError **error);
void presence_post(Claim *claim, const Presence *presence);

/* Returns false, with all zero, if no daemon runs in the folder. */
bool presence_find(Presence *presence, const char *dir);
void presence_clear(Presence *presence);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Presence, presence_clear)

/* A text of a worker's, or NULL. */
const char *presence_of_worker(const Presence *presence, size_t worker, const char *key);
