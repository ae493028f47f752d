/* A test's proof, from the choice of its power to a verified file in its store. Whatever goes wrong
 * on the way lowers the power or drops the proof, with a notice; it never costs the result. */
#pragma once

#include "engine/powers.h"
#include "store/proof_store.h"

#define AUTO_POWER UINT32_MAX

typedef struct {
    ProofStore store;
    ProofBudget budget;
    uint32_t asked_power; /* May be AUTO_POWER. */
    bool is_assignment;
    NoticeFunction notice;
    unsigned power; /* Of the residues that are being kept; 0 for no proof. */
} Prover;

/* Settles the power for a test that goes on from this state, and sets room aside. */
void prover_plan(Prover *prover, const Checkpoint *from, const Plan *plan);

/* Sets the residue of a state that has its exponent and iteration. */
typedef struct {
    bool (*read)(const void *data, Checkpoint *point, GError **error);
    const void *data;
} PointSource;

/* Fills the store for a test that another program has brought to this state, for the highest power
 * that its residues allow. Says what will become of the proof. */
void prover_adopt(Prover *prover, const Checkpoint *from, PointSource source);

/* Stores the state if the proof needs it. This and the next two may lower the power. Fails
 * only if the residues' folder is out of reach, and then no later state may be saved. */
bool prover_keep(Prover *prover, const Checkpoint *state, GError **error);

/* If the disk has no room for a checkpoint, makes some. */
void prover_make_room(Prover *prover);

/* Call after the folder was made again. */
void prover_recheck(Prover *prover);

/* The device failed this process on the proof. Returns whether another is to try. */
bool prover_may_retry(const Prover *prover);

/* Builds and verifies with the batched engine, whose registers it overwrites. After a failure that
 * is freed, and the next try makes another from the plan. Fails only if the hook stopped it, or if
 * the device or the residues' folder is lost and a new process is to try. The power is the store's,
 * not the prover's. */
bool prover_finish(const Prover *prover, ProofRecord *record, const Plan *plan,
                   const char *cache_dir, const Checkpoint *final, BatchedEngine *batched,
                   GError **error);
