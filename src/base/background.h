/* Work on a thread of its own, which its owner may wait for, ask about, or leave behind. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Background Background;

/* `data` is freed once the work is done and the owner has dropped it. If `free_data` is NULL, the
 * owner must wait for the work before it frees `data` itself. */
Background *background_start(const char *name, void (*work)(Background *background), void *data,
                             GDestroyNotify free_data);

/* Never waits. */
void background_drop(Background *background);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Background, background_drop)

/* Waits up to the timeout, which may be 0. */
bool background_is_done(Background *background, int64_t timeout_us);

/* Returns the data, once the work is done. */
void *background_wait(Background *background);

/* These two are for the work itself. It may end early once it is dropped. */
void *background_data(Background *background);
bool background_is_dropped(Background *background);
