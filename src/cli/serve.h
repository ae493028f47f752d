/* From the settings to a running daemon, and again for `llcl reload`. */
#pragma once

#include "cli/settings.h"

/* A job's process starts in the work folder, so it is told the whole path of --against. */
#define AGAINST_VARIABLE "LLCL_AGAINST"

bool serve_queue(Settings *settings, GError **error);
