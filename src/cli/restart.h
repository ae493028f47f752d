/* Starting over as a new process, which is the only way out of some states of a driver. */
#pragma once

#include "cli/settings.h"

/* Whether this process took over from another. */
bool restart_has_happened(void);

/* Runs the same command again in this process's place. Returns if it cannot, or if that has been
 * done too often without the test getting past `iteration`. */
void restart_process(const Settings *settings, uint32_t iteration, const char *reason);
