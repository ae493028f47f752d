/* --against: comparing a running test with another run's residues. */
#pragma once

#include "cli/settings.h"
#include "peers/comparison.h"

/* Starts as zero. */
typedef struct {
    const char *path;
    PeerResidues peers;
    PeerRange theirs; /* Those of this test. */
    GArray *residues; /* The same as Residues. */
    Comparison comparison;
    OwnRun own; /* What was compared. */
} Against;

void against_clear(Against *against);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Against, against_clear)

/* Only reads the file, so that a daemon can refuse a bad one. */
bool against_read(Against *against, const char *path, GError **error);

/* Reads the file, if the settings name one, and has the test report at its iterations. */
bool against_begin(Against *against, Settings *settings, GError **error);

void against_note(Against *against, const Residue *own);

/* Compares the result too, if `state` has one. Returns false if anything differed. */
bool against_end(Against *against, Checkpoint *state);
