/* A Jacobi check on a thread of its own. GMP cannot be interrupted, so nobody has to wait for it.
 */
#pragma once

#include "store/checkpoint.h"

typedef struct {
    Checkpoint *state;
    gint done; /* Atomic. The rest may be read once this is set. */
    bool passed;
    mpz_t factor; /* As from ll_check_jacobi. */
} JacobiJob;

JacobiJob *jacobi_start(Checkpoint *state);
bool jacobi_is_done(JacobiJob *job);

/* The job may still be running; it then cleans up after itself. */
void jacobi_release(JacobiJob *job);
