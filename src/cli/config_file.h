/* llcl.conf */
#pragma once

#include "cli/settings.h"

/* Applies `path` or, where that is NULL, the first of the usual files that exists. */
bool config_file_load(Settings *settings, const char *path, const char *dir, GError **error);
