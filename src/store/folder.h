/* The folder llcl-<p>, which holds one exponent's checkpoints and belongs to one process at a time.
 * A checkpoint is deleted only once newer ones are safe on disk; a doubtful one is only renamed. */
#pragma once

#include "store/checkpoint.h"

typedef struct Folder Folder;

/* Tells the user of something that was worked around. */
typedef void (*NoticeFunction)(const char *message);

/* Creates and locks the folder. */
Folder *folder_open(const char *dir, uint32_t p, NoticeFunction notice, GError **error);
void folder_close(Folder *folder);

const char *folder_path(const Folder *folder);

/* Sets *checkpoint to the furthest sound one that is not past `last_iteration`, or to NULL.
 * Damaged and foreign files met on the way are set aside. */
bool folder_load(Folder *folder, uint32_t last_iteration, Checkpoint **checkpoint, GError **error);

/* The iteration of the furthest checkpoint, by its name; 0 if there is none. */
bool folder_furthest(const Folder *folder, uint32_t *iteration, GError **error);

/* Saves durably, then deletes all but the `keep` furthest and the furthest that passed Jacobi. */
bool folder_save(Folder *folder, const Checkpoint *checkpoint, unsigned keep, GError **error);

/* Renames the checkpoints from `first_iteration` on, so that they end in `.<reason>-<number>`. */
bool folder_set_aside(Folder *folder, uint32_t first_iteration, const char *reason, GError **error);
