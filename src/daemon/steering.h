/* The daemon's side of control.h and presence.h. */
#pragma once

#include "daemon/presence.h"
#include "daemon/state.h"
#include "os/path.h"

typedef struct {
    Claim *claim;
    Presence posted;
    GPtrArray *requests; /* Those whose files are still there. */
    OsStatus folder;     /* When it was last listed, */
    int64_t listed_us;   /* and when that was. */
} Steering;

/* Claims the folder. */
bool steering_init(Steering *steering, const char *dir, GError **error);
void steering_clear(Steering *steering);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Steering, steering_clear)

/* Obeys new requests, answers those that have been carried out, and posts the daemon's state. */
void steering_serve(Steering *steering, Daemon *daemon);

/* The same for the last time. Answers go with the daemon, so it waits briefly until they are read.
 */
void steering_finish(Steering *steering, Daemon *daemon);
