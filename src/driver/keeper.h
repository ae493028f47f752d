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

/* Saves `state`, if there is one, or else retries a save that failed. A failure is a warning. */
void keeper_save(Keeper *keeper, Checkpoint *state);

/* The last save of a run, for which a failure is an error. */
bool keeper_save_last(Keeper *keeper, Checkpoint *state, GError **error);

/* Logs Residues, and keeps those of the states that the proof needs. Either may be NULL. */
void keeper_note(Keeper *keeper, const GArray *residues, const GPtrArray *points);

/* Records that a state has passed the Jacobi check. */
void keeper_mark_passed(Keeper *keeper, const Checkpoint *state);

/* Sets aside everything from `bad` on, and returns the state before it. */
Checkpoint *keeper_go_back(Keeper *keeper, const Checkpoint *bad, GError **error);

/* Makes way for another run: voids the residue log, drops the residues kept for a proof, and sets
 * the checkpoints aside. They go last, so that after a crash the rest is done again. */
bool keeper_vacate(Folder *folder, const char *dir, uint32_t p, TestKind kind, GError **error);

/* Whether this run may change the folder. */
bool keeper_writes(const Keeper *keeper);

/* Saves at once, leaving `keep` checkpoints. */
bool keeper_write(Keeper *keeper, Checkpoint *state, unsigned keep, GError **error);
