/* A state's form on disk, which docs/formats.md describes. */
#pragma once

#include "jobs/kind.h"

GBytes *checkpoint_encode(const Checkpoint *checkpoint);

/* Fails with LLCL_ERROR_USAGE for a sound file of a later version, else with LLCL_ERROR_DAMAGED. */
Checkpoint *checkpoint_decode(GBytes *bytes, GError **error);

/* Only the header of a file, unchecked and with no residue: enough to show where a test stands. */
Checkpoint *checkpoint_peek(const char *path);

bool checkpoint_write(const Checkpoint *checkpoint, const char *path, GError **error);

/* Also fails with LLCL_ERROR_DAMAGED unless it is for this exponent. */
Checkpoint *checkpoint_read(const char *path, uint32_t p, GError **error);
