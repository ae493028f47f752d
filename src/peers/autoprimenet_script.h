/* AutoPrimeNet sends only the results of the programs that a pattern in its script names. */
#pragma once

#include "base/error.h"

#define AUTOPRIMENET_SCRIPT "autoprimenet.py"

/* Adds llcl to the pattern. Sets *original to the path of a copy of the script as it was, or to
 * NULL if it needed no change. */
bool autoprimenet_script_edit(const char *path, char **original, GError **error);
