/* Squarings of register 0 under Gerbicz's check.
 *
 * From a trusted u, let d be the product of the values at the start of each block of L squarings,
 * and x the value at the end of the last block. Squaring d L times moves each factor one block on,
 * so u d^(2^L) = d x. A wrong squaring anywhere since u breaks that. */
#pragma once

#include "jobs/squaring.h"

/* Its check fails with LLCL_ERROR_GERBICZ. If that is stopped, the work can still go on or be
 * suspended. */
extern const Squaring gerbicz_squaring;

/* Squaring leads to zero only from zero. */
bool gerbicz_is_possible(const Checkpoint *state);
