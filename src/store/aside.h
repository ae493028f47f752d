/* Setting a test's files aside, under names that end in .<reason>-<n>. Nothing here deletes. */
#pragma once

#include "store/folder.h"

/* Sets aside all that the folder has of its kind of test: log, proof residues and checkpoints. The
 * checkpoints go last, so that after a crash the rest is done again. With a state, they are marked
 * as that one's, for aside_bring_back; otherwise as `earlier`. */
bool aside_test(const Folder *folder, const Checkpoint *state, GError **error);

/* Brings back the files of a marked test whose state `is_wanted`, if there is one. */
bool aside_bring_back(const Folder *folder, bool (*is_wanted)(const Checkpoint *, const void *data),
                      const void *data, GError **error);
