/* The folder llcl-<p>/proof, which holds a proof's residues until it is built: those at its points,
 * then its middles, then the proof itself. The first two are in the checkpoint format. All three
 * may be in another folder, which a note in this one names. */
#pragma once

#include "store/checkpoint.h"

typedef struct {
    const char *dir; /* The work folder. */
    uint32_t p;
} ProofStore;

/* What all the proofs in a work folder may take, and how it is shared. */
typedef struct {
    uint64_t bytes;
    unsigned workers;
    unsigned checkpoints; /* That each worker keeps. */
    const char *place;    /* The folder in which new stores keep their residues, or NULL. */
} ProofBudget;

/* Fails if the store's residues are in another folder that is out of reach. */
bool proof_store_check_place(ProofStore store, GError **error);

/* Also fails if that folder belongs to a work folder of which this one is a copy. Otherwise it is
 * this one's from now on. */
bool proof_store_take_place(ProofStore store, GError **error);

uint64_t proof_store_need(uint32_t p, unsigned power);

/* The power that the store has room set aside for; 0 for none. */
unsigned proof_store_power(ProofStore store);

/* That the user chose a power holds for the whole test, whatever a later command says. */
bool proof_store_is_asked(ProofStore store);
void proof_store_mark_asked(ProofStore store);

/* Whether it is there, but holds no residue. */
bool proof_store_is_empty(ProofStore store);

/* Sets room aside for the highest power, from `least` to `most`, that the budget and the disk
 * allow, and returns it, or 0. */
unsigned proof_store_reserve(ProofStore store, unsigned least, unsigned most, ProofBudget budget);

/* Deletes the residues that only powers above this need, and gives their room back. */
void proof_store_lower(ProofStore store, unsigned power);

/* Whether the disk lacks room for a checkpoint, and has the residues. */
bool proof_store_disk_is_full(ProofStore store);

bool proof_store_put_point(ProofStore store, const Checkpoint *state, GError **error);
Checkpoint *proof_store_get_point(ProofStore store, uint32_t iteration, GError **error);

/* Middles only save time after a crash, so failures are ignored. `middle` may be NULL to delete. */
void proof_store_put_middle(ProofStore store, unsigned level, mpz_srcptr middle);
bool proof_store_get_middle(ProofStore store, unsigned level, mpz_ptr middle);

/* Keeps the finished proof, in place of the residues if there is no room for both. */
bool proof_store_put_proof(ProofStore store, unsigned power, GBytes *proof, GError **error);

/* Notes that a process failed to build the proof, and returns how many have. */
unsigned proof_store_note_failure(ProofStore store);

/* Moves the proof that a result names, if it is still there, to proof/<p>-<power>.proof, and
 * deletes the store. If another proof has that name, this one gets the start of its MD5 in its own.
 */
bool proof_store_publish(ProofStore store, ProofRecord proof, GError **error);
char *proof_store_published_path(ProofStore store, ProofRecord proof);
