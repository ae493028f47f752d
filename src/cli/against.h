/* --against: comparing a running test with another run's residues. One test at a time. */
#pragma once

#include "cli/settings.h"

/* Only reads the file, so that a daemon can refuse a bad one. */
bool against_read(const char *path, GError **error);

/* Reads the file, if the settings name one, and has the test report at its iterations. */
bool against_begin(Settings *settings, GError **error);

void against_note(const Residue *own);

/* Compares the result too, if `state` has one. Returns false if anything differed. */
bool against_end(Checkpoint *state);
