/* The user's program that hears of events. Nothing that it does holds up the caller. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/* `program` is a whole path, or NULL for none. It runs in `dir`. `notice` hears of its failures, on
 * any thread. */
void hook_set(const char *program, const char *dir, NoticeFunction notice);

/* Takes the event's reference, and adds `time` and `dir`. Any thread may call this. */
void hook_send(json_t *event);

#define HOOK_WAIT_US (2 * G_USEC_PER_SEC)

/* Gives the events so far that long to be dealt with. Those that are left are then started all at
 * once, and outlive this process. */
void hook_finish(int64_t timeout_us);
