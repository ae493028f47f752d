/* The probable-prime test: x(0) = 3, x(k + 1) = x(k)^2 modulo M = 2^p - 1, and x(p) = 3^(M + 1) is
 * 9 if M is prime. */
#pragma once

#include "jobs/kind.h"

extern const JobKind prp_kind;

/* Sets the residue of the task's type, from x(p) and x(p - 1). */
void prp_result_residue(mpz_ptr residue, const Checkpoint *final, const Checkpoint *before);
