/* A kind of job: all that the rest of llcl knows of one, as a table. Each kind is a file here. */
#pragma once

#include "base/background.h"
#include "jobs/fields.h"
#include "jobs/state.h"

#include <jansson.h>

/* The end of a job. Both states have passed every check. */
typedef struct {
    Checkpoint *final;
    Checkpoint *tail;     /* JobKind.tail iterations before it, or later. */
    Background *prepared; /* From JobKind.prepare, and done; or NULL. */
    ProofRecord proof;
} Ending;

/* A result as the screen shows it, and as --json does. The caller frees both. */
typedef struct {
    char *text;
    json_t *object;
} Summary;

struct JobKind {
    const char *name;       /* In checkpoints and --json. */
    const char *worktype;   /* In PrimeNet's results. */
    const char *prefix;     /* Of its files. */
    const char *label;      /* What follows "M<p>" in a message. */
    const char *option;     /* What follows "llcl M<p>" to ask for it; NULL if nothing does. */
    const char *prime_name; /* What a number that passes is; NULL if it gives no verdict. */

    /* Of its work lines, up to a NULL. llcl writes the first, and suggests the first two. */
    const char *keywords[4];

    const struct Squaring *squaring;
    uint32_t tail;   /* The result needs the state so many iterations before the end. */
    bool has_base_3; /* So it cannot take M2. */
    bool has_proof, has_residue_types;
    bool is_urgent; /* A queue runs it before the rest. */

    /* Reads and writes the fields of its work line, other than the assignment ID. */
    bool (*parse)(Fields *fields, Job *job, GError **error);
    char *(*format)(const Job *job);

    uint32_t (*iterations)(const Task *task, uint32_t p);

    /* Sets the residue of a new state at iteration 0. `dir` is the work folder. */
    bool (*start)(Checkpoint *state, const char *dir, GError **error);

    /* The file that `start` reads. NULL if it needs none. */
    char *(*start_path)(const char *dir, uint32_t p);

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

    /* Sets the final state's Result, and returns the keys that start its line for PrimeNet. */
    json_t *(*conclude)(Ending ending);
    Summary (*summarise)(const Checkpoint *final);

    /* Deletes what came with an assignment, once no line of the queue needs it. May be NULL. */
    void (*clean_up)(const char *dir, const Checkpoint *final);
};

/* The iterations of the whole job; and the most that a job of the kind has. */
uint32_t task_iterations(const Task *task, uint32_t p);
uint32_t checkpoint_total(const Checkpoint *state);
uint32_t job_most_iterations(const JobKind *kind, uint32_t p);

/* The state at iteration 0. */
Checkpoint *job_start(uint32_t p, const Task *task, uint32_t shift, const char *dir,
                      GError **error);

/* Fails with LLCL_ERROR_DAMAGED for a state that no sound job has. */
bool job_check_saved(const Checkpoint *state, GError **error);
