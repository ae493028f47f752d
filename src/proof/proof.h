/* Building and verifying proofs, which math/proof_layout.h describes. */
#pragma once

#include "engine/powers.h"
#include "store/proof_file.h"
#include "store/proof_store.h"

/* Enough to verify a proof, and to build one of any power. */
#define PROOF_LEAST_REGISTERS 4

/* With so many, building keeps nothing on the host. */
unsigned proof_useful_registers(unsigned power);

/* Fills in the residues of `proof` from the final state and the store, and lowers its power to what
 * the store's sound residues allow, which may be 0. */
bool proof_build(Proof *proof, BatchedEngine *batched, unsigned n_registers, ProofStore store,
                 const Checkpoint *final, NoticeFunction notice, GError **error);

/* Fails with LLCL_ERROR_MISMATCH unless the proof holds. Sets `last` to the x(p) that it proves. */
bool proof_verify(const Proof *proof, BatchedEngine *batched, mpz_ptr last, GError **error);

/* The same for a proof just built, without the slow checks that only a forged one fails. */
bool proof_verify_own(const Proof *proof, BatchedEngine *batched, GError **error);
