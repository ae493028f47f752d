/* What a run is asked to compute, and where it keeps its work. */
#pragma once

#include "jobs/task.h"

#define RANDOM_SHIFT UINT32_MAX
#define TO_THE_END UINT32_MAX

typedef struct {
    uint32_t p; /* Up to MAX_EXPONENT. It may be composite only if nothing is kept. */
    Task task;
    bool is_assignment; /* The task comes from a work file, and so names all its inputs. */
    bool fresh;         /* Set saved work aside. */
    uint32_t shift;
    uint32_t last_iteration; /* Unless TO_THE_END, no result is recorded. */
} Request;

typedef struct {
    const char *dir; /* NULL keeps nothing. */
    const char *results_path;
    const char *work_path;       /* The work file that the job is from, or NULL. */
    const char *user, *computer; /* To name in the result; may be NULL. */
    uint32_t keep;               /* Checkpoints. */
    uint32_t proof_power;        /* May be AUTO_POWER. */
    uint64_t proof_bytes;        /* For all the proofs in `dir`. */
    const char *proof_dir;       /* For their residues, or NULL. */
    int worker;                  /* For `llcl status`: its number in a queue, or -1. */
    unsigned workers;            /* That share `dir`. */
} Storage;
