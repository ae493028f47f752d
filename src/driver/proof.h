/* Building and verifying proofs, which math/proof_layout.h describes. */
#pragma once

#include "driver/powers.h"
#include "store/proof_file.h"
#include "store/proof_store.h"

/* What building at this power takes; verifying takes as many as power 0. */
unsigned proof_registers(unsigned power);

/* Fills in the residues of `proof` from the final state and the store, and lowers its power to what
 * the store's sound residues allow, which may be 0. */
bool proof_build(Proof *proof, Calculator *calculator, ProofStore store, const Checkpoint *final,
                 NoticeFunction notice, GError **error);

/* Fails with LLCL_ERROR_MISMATCH unless the proof holds. Sets `last` to the x(p) that it proves. */
bool proof_verify(const Proof *proof, Calculator *calculator, mpz_ptr last, GError **error);
