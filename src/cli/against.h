/* --against: comparing a running test with another run's residues. One test at a time. */
#pragma once

#include "cli/settings.h"

/* Reads the file, if the settings name one, and has the test report at its iterations. */
bool against_begin(Settings *settings, GError **error);

void against_note(const Residue *own);

/* Compares the result too, if `state` has one. Returns false if anything differed. */
bool against_end(const Checkpoint *state);
