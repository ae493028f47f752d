/* The state of a test, and its form on disk, which docs/formats.md describes. */
#pragma once

#include "base/error.h"
#include "math/mersenne.h"

/* Every error that a test has met and undone. */
typedef struct {
    uint32_t roundoff, jacobi;
    uint32_t stuck;    /* A residue that the sequence cannot leave. */
    uint32_t device;   /* Any other failed check or call. */
    uint32_t repeated; /* Those of the above that a change of plan cured, so no hardware fault. */
} ErrorCounts;

/* How errors that repeated have changed the plan. It holds only for the device named. */
typedef struct {
    char device[128];
    uint32_t min_length;
    bool portable, clfft;
} Detour;

/* Shared between threads by reference count, and never changed once it is shared. */
typedef struct {
    uint32_t p, iteration;
    uint32_t shift;  /* At this iteration. */
    mpz_t residue;   /* Reduced and unshifted. */
    uint32_t length; /* Of the transform that computed it, or 0. */
    int64_t elapsed_us;
    ErrorCounts errors;
    Detour detour;
    bool jacobi_passed;
    char *result;  /* The line for results.txt, once the test is finished and checked. */
    bool reported; /* That line has been appended. */
} Checkpoint;

/* A copy of `model` in all but the residue, which is zero. */
Checkpoint *checkpoint_new(const Checkpoint *model);
Checkpoint *checkpoint_copy(const Checkpoint *checkpoint);
Checkpoint *checkpoint_ref(Checkpoint *checkpoint);
void checkpoint_unref(Checkpoint *checkpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkpoint, checkpoint_unref)

/* Makes *slot refer to `checkpoint`. Either may be NULL. */
void checkpoint_assign(Checkpoint **slot, Checkpoint *checkpoint);

size_t checkpoint_max_bytes(uint32_t p);
GBytes *checkpoint_encode(const Checkpoint *checkpoint);

/* Fails with LLCL_ERROR_USAGE for a sound file of a later version, else with LLCL_ERROR_DAMAGED. */
Checkpoint *checkpoint_decode(GBytes *bytes, GError **error);
