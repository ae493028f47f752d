/* What a test keeps on disk, and in which order, so that a crash at any moment loses no more than
 * the time since the last save and never loses or doubles a result. */
#pragma once

#include "driver/prover.h"

typedef struct {
    const TestOptions *options;
    Folder *folder;       /* NULL if the test keeps nothing. */
    bool is_read_only;    /* The folder is further on than this run will go. */
    Checkpoint *saved;    /* The last one loaded or saved. */
    Checkpoint *unsaved;  /* The last one that could not be saved. */
    int64_t retry_us;     /* When to try that again. */
    unsigned proof_power; /* Of the residues that are being kept. */
} Keeper;

/* Returns the state to go on from: a checkpoint, or the start of the test. */
Checkpoint *keeper_open(Keeper *keeper, const TestOptions *options, GError **error);
void keeper_clear(Keeper *keeper);

/* Settles the power of the proof, if the test is to have one. */
void keeper_plan_proof(Keeper *keeper, const Checkpoint *from, const Plan *plan);

/* Saves `state`, if there is one, or else retries a save that failed. A failure is a warning. */
void keeper_save(Keeper *keeper, Checkpoint *state);

/* The last save of a run, for which a failure is an error. */
bool keeper_save_last(Keeper *keeper, Checkpoint *state, GError **error);

/* Logs Residues, and keeps those of the states that the proof needs. Either may be NULL. */
void keeper_note(Keeper *keeper, const GArray *residues, const GPtrArray *points);

/* Records that a state has passed the Jacobi check. */
void keeper_mark_passed(Keeper *keeper, const Checkpoint *state);

/* Sets aside everything from `bad` on, and returns the Lucas-Lehmer state before it, with the task
 * and the errors of `latest`. */
Checkpoint *keeper_go_back(Keeper *keeper, const Checkpoint *bad, const Checkpoint *latest,
                           GError **error);

/* Whether the folder has been deleted under the test; and, if so, making it again. */
bool keeper_has_lost_folder(const Keeper *keeper);
bool keeper_renew_folder(Keeper *keeper, GError **error);

/* Whether this run may change the folder. */
bool keeper_writes(const Keeper *keeper);

/* Saves at once, leaving `keep` checkpoints. */
bool keeper_write(Keeper *keeper, Checkpoint *state, unsigned keep, GError **error);
