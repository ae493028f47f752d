/* The state of a test, and its form on disk, which docs/formats.md describes. */
#pragma once

#include "base/error.h"
#include "math/mersenne.h"
#include "store/task.h"

/* Every error that a test has met and undone. */
typedef struct {
    uint32_t roundoff, jacobi, gerbicz;
    uint32_t stuck;    /* A residue that the sequence cannot leave. */
    uint32_t device;   /* Any other failed check or call. */
    uint32_t repeated; /* Those of the above that a change of plan cured, so no hardware fault. */
} ErrorCounts;

/* Those that point to the hardware. */
uint32_t errors_unexplained(ErrorCounts errors);

/* How errors have changed the plan. It holds only for the device named. */
typedef struct {
    char device[128];
    uint32_t min_length;
    bool portable, fp64, clfft;
} PlanChanges;

/* Work past a state that the Gerbicz check has yet to cover, and what that check needs. */
typedef struct {
    uint32_t iteration; /* 0 if there is none. */
    uint32_t block;
    mpz_t residue, product;
} Ahead;

/* Shared between threads by reference count, and never changed once it is shared. */
typedef struct {
    uint32_t p;
    Task task;
    char start_hash[17]; /* Of a Cert's start value, in hex; or "" for unknown. */
    uint32_t iteration;
    uint32_t shift;    /* At this iteration. */
    mpz_t residue;     /* Reduced and unshifted. */
    uint32_t sum;      /* Of the residue as it was computed, or 0 for none. */
    uint32_t length;   /* Of the transform that computed it, or 0. */
    uint32_t imported; /* The iterations that another program computed. */
    Ahead ahead;
    int64_t elapsed_us;
    ErrorCounts errors;
    PlanChanges plan_changes;
    bool jacobi_passed;
    char *result;  /* The line for results.txt, once the test is finished and checked. */
    bool reported; /* That line has been appended. */
} Checkpoint;

/* A copy of `model` in all but the residue, which is zero and has no sum. Neither copies the work
 * ahead. */
Checkpoint *checkpoint_new(const Checkpoint *model);
Checkpoint *checkpoint_copy(const Checkpoint *checkpoint);
Checkpoint *checkpoint_ref(Checkpoint *checkpoint);
void checkpoint_unref(Checkpoint *checkpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkpoint, checkpoint_unref)

/* Makes *slot refer to `checkpoint`. Either may be NULL. */
void checkpoint_assign(Checkpoint **slot, Checkpoint *checkpoint);

/* Takes the sum; and tells whether the residue still has it. A file's CRC misses what happens to a
 * state in memory, where it may lie for minutes. */
void checkpoint_take_sum(Checkpoint *checkpoint);
bool checkpoint_is_intact(const Checkpoint *checkpoint);

/* Fails like a lost device unless it is intact, so that a new process reads an older save. */
bool checkpoint_check_intact(const Checkpoint *checkpoint, GError **error);

/* The iterations of the whole test. */
uint32_t checkpoint_total(const Checkpoint *checkpoint);

/* The iteration that the test goes on from. */
uint32_t checkpoint_reach(const Checkpoint *checkpoint);

GBytes *checkpoint_encode(const Checkpoint *checkpoint);

/* Fails with LLCL_ERROR_USAGE for a sound file of a later version, else with LLCL_ERROR_DAMAGED. */
Checkpoint *checkpoint_decode(GBytes *bytes, GError **error);

/* Only the header of a file, unchecked and with no residue: enough to show where a test stands. */
Checkpoint *checkpoint_peek(const char *path);

bool checkpoint_write(const Checkpoint *checkpoint, const char *path, GError **error);

/* Also fails with LLCL_ERROR_DAMAGED unless it is for this exponent. */
Checkpoint *checkpoint_read(const char *path, uint32_t p, GError **error);
