/* The shape of GIMPS's version 2 proof (Pietrzak's) that a number was squared so many times.
 *
 * Each level halves the span of the claim, rounding up, and adds one residue, its middle. Level i's
 * middle is made from the residues at 2^i points. Nothing in a level depends on the later ones, so
 * a proof of lower power is the start of one of higher power. */
#pragma once

#include "math/mersenne.h"

#define PROOF_MAX_POWER 12

/* The squarings that are still claimed after so many levels. */
uint32_t proof_span(uint32_t squarings, unsigned levels);

/* The highest power, up to `wanted`, whose points are distinct and all past `iteration`. */
unsigned proof_limit_power(uint32_t p, unsigned wanted, uint32_t iteration);

/* The iteration of point 1 <= index < 2^power; these rise with the index. The odd ones belong to
 * the last level. */
uint32_t proof_point(uint32_t p, unsigned power, uint32_t index);

/* The first point from `iteration` on, or UINT32_MAX. */
uint32_t proof_next_point(uint32_t p, unsigned power, uint32_t iteration);

typedef struct {
    uint8_t bytes[32];
} ProofHash;

/* SHA3-256 of the hash before, if there is one, and the residue. */
ProofHash proof_hash(const ProofHash *before, mpz_srcptr residue, uint32_t p);
uint64_t proof_challenge(const ProofHash *hash);
