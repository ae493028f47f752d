/* The state of a work folder as a whole, for `llcl status`: its results, its past and its problems.
 */
#pragma once

#include "cli/settings.h"
#include "daemon/presence.h"

typedef struct {
    const Settings *settings;
    bool has_daemon;
    Presence daemon;
    GArray *owners;  /* Of its queues, as from queue_list. */
    GArray *surveys; /* Of the results of each, unless a failure came first. */
} Overview;

bool overview_read(Overview *overview, const Settings *settings, GError **error);
void overview_clear(Overview *overview);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Overview, overview_clear)

void overview_show_daemon(const Overview *overview);
void overview_show_sensors(const Overview *overview);
void overview_show_results(const Overview *overview, unsigned index);

/* The work of the last days, and the last errors. */
void overview_show_past(const Overview *overview);

/* All that needs a person, other than that no daemon runs. Returns whether there was any. */
bool overview_show_problems(const Overview *overview);
void overview_show_problem(const char *cause, const char *text);
