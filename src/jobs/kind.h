/* A kind of job: all that src/run needs to know of one, as a table. Each kind is a file here. */
#pragma once

#include "base/background.h"
#include "jobs/squaring.h"
#include "store/result.h"

/* The end of a job. Both states have passed every check. */
typedef struct {
    Checkpoint *final;
    Checkpoint *tail;     /* JobKind.tail iterations before it, or later. */
    Background *prepared; /* From JobKind.prepare, and done; or NULL. */
} Ending;

typedef struct {
    const Squaring *squaring;
    uint32_t tail; /* The result needs the state so many iterations before the end. */
    bool has_proof;

    /* Sets the residue of a new state at iteration 0. `dir` is the work folder. */
    bool (*start)(Checkpoint *state, const char *dir, GError **error);

    /* Whether a sound job can have this state, by tests that take no time: the first for iteration
     * 0, and the second for the rest. */
    bool (*is_start)(const Checkpoint *state);
    bool (*is_possible)(const Checkpoint *state);

    /* Checks another program's state as far as that can be done, and may note so in it. NULL if no
     * program saves this kind. */
    bool (*check_import)(Checkpoint *state, GError **error);

    /* The Jacobi check, which is too slow to hold up the device; or NULL. Sets `factor` to a proper
     * factor of the Mersenne number that it came across, or to 1. */
    bool (*passes_jacobi)(const Checkpoint *state, mpz_ptr factor);

    /* Starts what the result needs of the host, to run while the device works. May be NULL. */
    Background *(*prepare)(uint32_t p, const Task *task);

    /* Fills in a finding that starts as zero, but for the final residue. */
    void (*conclude)(Finding *finding, Ending ending);
} JobKind;

const JobKind *job_kind(const Task *task);

/* The state at iteration 0. */
Checkpoint *job_start(uint32_t p, const Task *task, uint32_t shift, const char *dir,
                      GError **error);

/* A StateCheck. */
bool job_check_saved(const Checkpoint *state, GError **error);
