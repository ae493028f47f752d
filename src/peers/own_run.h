/* What llcl itself has of one test, to compare with other runs. */
#pragma once

#include "peers/peer_residues.h"

typedef struct {
    GArray *residues;  /* By rising iteration. */
    Checkpoint *final; /* Of a PRP test, or NULL. */
    PeerRange results; /* Those of the folder's results files, by any program. */
} OwnRun;

OwnRun own_run_new(void);

/* The work folder for a cross-check's own PRP test, which no assignment may find and go on with:
 * it lacks the residues for a proof. */
char *own_run_spare_dir(const char *dir, uint32_t p);

/* From the test's log, its last checkpoint and those of the sorted `results` that are llcl's; and
 * from the spare folder. */
OwnRun own_run_read(const char *dir, uint32_t p, const JobKind *kind, const PeerResidues *results);

void own_run_clear(OwnRun *own);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OwnRun, own_run_clear)

/* Adds a residue, in place of one at its iteration. */
void own_run_put(OwnRun *own, Residue residue);

/* Adds what a state has to compare, with its result if it has one. */
void own_run_put_state(OwnRun *own, Checkpoint *state);

/* Sets *residue to llcl's for the place of a PeerResidue, or returns false. */
bool own_run_find(const OwnRun *own, const PeerResidue *theirs, Residue *residue);

/* The same for the verdict on its number, as a res64 of 1 for a prime and otherwise 0. */
bool own_run_find_verdict(const OwnRun *own, const PeerResidue *theirs, Residue *residue);
