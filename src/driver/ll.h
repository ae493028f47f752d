/* What is particular to the Lucas-Lehmer sequence: s(0) = 4, s(i + 1) = s(i)^2 - 2 modulo
 * M = 2^p - 1, and M is prime exactly when s(p - 2) is zero. The checks on the sequence need a
 * prime p, and pass for any other. */
#pragma once

#include "store/checkpoint.h"

#define LL_ADDEND (-2)

/* The iterations that GMP redoes before a zero counts as a prime. */
#define LL_TAIL 32

Checkpoint *ll_start(uint32_t p, uint32_t shift);

/* Fails with LLCL_ERROR_STUCK on 2 and -1, which repeat for ever, and on -2 and an early 0, which
 * lead to 2. Lost data ends up there. */
bool ll_check_stuck(const Checkpoint *state, GError **error);

/* Redoes the test from `tail` with GMP, and checks that it passes through a root of 2 to zero. */
bool ll_confirm_prime(const Checkpoint *tail, GError **error);

/* The Jacobi check, which half of all damaged sequences fail from then on. A state passes only if
 * those that follow from it would. Sets `factor` to a
 * proper factor of M that it came across, or to 1. Slow: seconds to minutes for a large p. */
bool ll_check_jacobi(const Checkpoint *state, mpz_ptr factor);
