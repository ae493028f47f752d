/* Taking over a test that another program began. */
#pragma once

#include "engine/powers.h"
#include "proof/prover.h"
#include "run/request.h"
#include "store/checkpoint.h"

#define IMPORT_REGISTERS 3

/* Replaces a Gerbicz product of blocks from the start of the test with the residue that it implies.
 */
bool import_resolve_product(Checkpoint *state, uint32_t block, BatchedEngine *batched,
                            GError **error);

/* Checks the state as far as that can be done, and saves it as the test's only checkpoint. Fails if
 * there are others, unless `fresh` sets them aside. `points` gives the residues for a proof. */
bool import_state(Checkpoint *state, const Storage *storage, bool fresh, PointSource points,
                  NoticeFunction notice, GError **error);
