/* What a test keeps on disk, and in which order, so that a crash at any moment loses no more than
 * the time since the last save and never loses or doubles a result. */
#pragma once

#include "proof/prover.h"
#include "run/request.h"
#include "store/folder.h"

typedef struct {
    const Request *request;
    const Storage *storage;
    NoticeFunction notice;
    Folder *folder;      /* NULL if the test keeps nothing. */
    bool is_read_only;   /* The folder is further on than this run will go. */
    Checkpoint *saved;   /* The last one loaded or saved. */
    Checkpoint *unsaved; /* The last one that could not be saved. */
    int64_t retry_us;    /* When to try that again. */
    Prover prover;
    GError
        *gap; /* Why a residue for the proof is missing, after which nothing is saved; or NULL. */
} Saver;

Prover saver_new_prover(const Request *request, const Storage *storage, NoticeFunction notice);

/* Returns the state to go on from: a checkpoint, or the start of the test. */
Checkpoint *saver_open(Saver *saver, const Request *request, const Storage *storage,
                       NoticeFunction notice, GError **error);
void saver_clear(Saver *saver);

/* Saves `state`, if there is one, or else retries a save that failed. A failure is a warning. */
void saver_save(Saver *saver, Checkpoint *state);

/* The last save of a run, for which a failure is an error. */
bool saver_save_last(Saver *saver, Checkpoint *state, GError **error);

/* Logs Residues, and keeps those of the states that the proof needs. Either may be NULL. */
void saver_note(Saver *saver, const GArray *residues, const GPtrArray *points);

/* Records that a state has passed the Jacobi check. */
void saver_mark_passed(Saver *saver, const Checkpoint *state);

/* Sets aside everything from `bad` on, and returns the state before it, with the task
 * and the errors of `latest`. */
Checkpoint *saver_go_back(Saver *saver, const Checkpoint *bad, const Checkpoint *latest,
                          GError **error);

/* Whether the folder has been deleted under the test; and, if so, making it again. */
bool saver_has_lost_folder(const Saver *saver);
bool saver_renew_folder(Saver *saver, GError **error);

/* Whether this run may change the folder. */
bool saver_writes(const Saver *saver);

/* Saves at once, leaving `keep` checkpoints. */
bool saver_write(Saver *saver, Checkpoint *state, unsigned keep, GError **error);
