/* A Jacobi check in the background. GMP cannot be interrupted, so nobody has to wait for it. */
#pragma once

#include "jobs/kind.h"

typedef struct {
    Checkpoint *state;
    bool passed;
    mpz_t factor; /* As from JobKind.passes_jacobi. */
} JacobiCheck;

/* Its data is a JacobiCheck. */
Background *jacobi_start(Checkpoint *state);
