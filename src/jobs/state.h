/* The state of a job. */
#pragma once

#include "jobs/task.h"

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

/* What a result says of its proof. */
typedef struct {
    unsigned power; /* 0 for none. */
    char md5[33];
} ProofRecord;

/* What a finished job found. Each kind sets the parts that it has. */
typedef struct {
    bool is_prime; /* Or probably so: the Mersenne number, less any known factors. */
    uint64_t res64;
    char hash[65]; /* Of the last residue, in hex. */
    ProofRecord proof;
} Result;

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
    Result result;
    char *result_line; /* For results.txt. NULL until the job is finished and checked. */
    bool reported;     /* That line has been appended. */
    bool is_trimmed;   /* Since then, all but the low 64 bits of the residue have been dropped. */
} Checkpoint;

/* A copy of `model` in all but the residue, which is zero and has no sum. Neither copies the work
 * ahead. */
Checkpoint *checkpoint_new(const Checkpoint *model);
Checkpoint *checkpoint_copy(const Checkpoint *checkpoint);
Checkpoint *checkpoint_ref(Checkpoint *checkpoint);
void checkpoint_unref(Checkpoint *checkpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkpoint, checkpoint_unref)

/* Makes *variable refer to `checkpoint`. Either may be NULL. */
void checkpoint_assign(Checkpoint **variable, Checkpoint *checkpoint);

/* A file's CRC misses what happens to a state in memory, where it may lie for minutes. */
void checkpoint_take_sum(Checkpoint *checkpoint);

/* Fails like a lost device unless the residue has that sum, so that a new process reads a save. */
bool checkpoint_check_intact(const Checkpoint *checkpoint, GError **error);

/* The iteration that the test goes on from. */
uint32_t checkpoint_reach(const Checkpoint *checkpoint);
