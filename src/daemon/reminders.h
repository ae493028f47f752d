/* What the daemon cannot mend by itself, and so keeps an eye on: results that are not sent, and
 * work that no worker will take. */
#pragma once

#include "daemon/state.h"

typedef struct {
    int64_t looked_us, surveyed_us;
    unsigned jobs_done; /* At the last survey. */
    GHashTable *told;   /* From a matter to when it was told. */
} Reminders;

Reminders reminders_new(void);
void reminders_clear(Reminders *reminders);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reminders, reminders_clear)

/* Tells of each matter when it arises, and then daily. Cheap, unless `is_due`. */
void reminders_give(Reminders *reminders, const Daemon *daemon, bool is_due);
