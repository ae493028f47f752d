/* llcl.conf */
#pragma once

#include "cli/settings.h"

/* Applies `path` or, where that is NULL, the first of the usual files that exists. A process
 * that llcl started reads no file, and takes what its parent read. */
bool config_file_load(Settings *settings, const char *path, const char *dir, GError **error);

/* The environment for such a process. */
char **config_file_pass_on(const Settings *settings);
