/* The folder llcl-<p>, which holds one exponent's checkpoints and belongs to one process at a time.
 * A checkpoint is deleted only once newer ones are safe on disk; a doubtful one is only renamed. */
#pragma once

#include "base/claim.h"
#include "store/checkpoint.h"

typedef struct {
    char *path;
    uint32_t p;
    const JobKind *kind;
    Claim *claim; /* Its post is an Activity. */
    NoticeFunction notice;
} Folder;

char *folder_name(const char *dir, uint32_t p);

/* A file of one kind of test in the folder at `path`, such as ll-<name>. */
char *folder_file(const char *path, const JobKind *kind, const char *name);

/* Creates and locks the folder, to use the checkpoints of that kind. Fails with LLCL_ERROR_BUSY if
 * another process has it. */
Folder *folder_open(const char *dir, uint32_t p, const JobKind *kind, NoticeFunction notice,
                    GError **error);
void folder_close(Folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_close)

/* What one kind of test keeps in the folder. */
typedef enum { PART_LOG, PART_PROOF, PART_CHECKPOINTS, N_FOLDER_PARTS } FolderPart;

/* The paths, sorted, whose names are a part's followed by `suffix`, a regular expression. */
GPtrArray *folder_list_part(const Folder *folder, FolderPart part, const char *suffix,
                            GError **error);

/* Sets *checkpoint to the furthest sound one that is not past `last_iteration`, or to NULL.
 * Damaged and foreign files met on the way are set aside. */
bool folder_load(Folder *folder, uint32_t last_iteration, Checkpoint **checkpoint, GError **error);

/* The iteration of the furthest checkpoint, by its name; 0 if there is none. */
bool folder_furthest(const Folder *folder, uint32_t *iteration, GError **error);

/* Saves durably, then deletes all but the `keep` furthest and the furthest that passed Jacobi. */
bool folder_save(Folder *folder, const Checkpoint *checkpoint, unsigned keep, GError **error);

/* Renames the checkpoints from `first_iteration` on, so that they end in `.<reason>-<number>`. */
bool folder_set_aside(Folder *folder, uint32_t first_iteration, const char *reason, GError **error);

/* These two look without locking. The first returns NULL unless a process has the folder now; the
 * second gives the furthest checkpoint, whole or as checkpoint_peek does. */
char *folder_read_post(const char *dir, uint32_t p);
Checkpoint *folder_peek(const char *dir, uint32_t p, const JobKind *kind, bool whole);

/* A finished assignment is marked until its line has left the work file. So a line for a finished
 * test is an old one if the mark is there, and otherwise new. */
bool folder_mark_queued(Folder *folder, GError **error);
bool folder_is_queued(const Folder *folder);
void folder_unmark_queued(const char *dir, uint32_t p, const JobKind *kind);

/* The exponents, as uint32_t, that have a folder in `dir`. */
GArray *folder_list(const char *dir);
