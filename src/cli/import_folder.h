/* llcl import DIR */
#pragma once

#include "cli/settings.h"

/* Imports one save, and says so. With `is_queued`, its job is about to be in the queue. */
typedef bool ImportFunction(Settings *settings, const char *path, bool is_queued, GError **error);

/* Imports the furthest sound save of each unfinished test there, and queues the folder's work. */
bool import_folder(Settings *settings, const char *dir, ImportFunction *import, GError **error);
