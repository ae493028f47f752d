#pragma once

#include "cli/settings.h"

/* Sets the device in the settings' hardware, and says so if that is the CPU for want of a GPU. The
 * device lives as long as the process. */
bool hardware_choose(Settings *settings, GError **error);

/* The same, unless the exponent is tested with GMP anyway and no device was named. */
bool hardware_choose_for(Settings *settings, uint32_t p, GError **error);
