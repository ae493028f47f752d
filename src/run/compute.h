/* The thread that iterates. It checks every state that it reads, goes back when one fails, and
 * hands good ones to the supervisor in run.c; it touches no file until it builds a proof. */
#pragma once

#include "proof/prover.h"
#include "run/observer.h"
#include "run/recovery.h"
#include "run/schedule.h"
#include "run/sequence.h"

/* What it has to tell. Each Checkpoint is a reference, or NULL. */
typedef struct {
    Checkpoint *good;    /* Its newest state short of the end. */
    Checkpoint *to_save; /* The newest that is due to be saved. */
    Checkpoint *final;   /* The end of the test. The thread then waits for an order. */
    GPtrArray *points;   /* States for the proof, or NULL. No check may have covered them yet. */
    GArray *reported;    /* The Residues that it has reported, or NULL. */
    uint32_t iteration;
    double us_per_iteration;
    bool is_iterating; /* As opposed to starting an engine, or done. */
    bool has_proved;
    ProofRecord proof;
    uint64_t heartbeat; /* Grows while it gets on. */
    bool ended;
    GError *error; /* Why it gave up. */
} ComputeNews;

void compute_news_clear(ComputeNews *news);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ComputeNews, compute_news_clear)

typedef struct Compute Compute;

/* What the thread takes over. The sequence is closed. */
typedef struct {
    Recovery recovery;
    Schedule schedule;
    Sequence sequence;
    Prover prover;
    Observer observer;
} ComputeParts;

Compute *compute_start(const ComputeParts *parts, Checkpoint *from);

/* Waits up to the timeout for news. `to_save`, `final` and the arrays are each delivered once. */
ComputeNews compute_poll(Compute *compute, int64_t timeout_us);

/* Asks it to hand over its state and end. */
void compute_stop(Compute *compute);

/* Asks it to build the proof of its final state, now that all points are in the store. */
void compute_prove(Compute *compute, Checkpoint *final);

/* The Jacobi check has passed at this iteration. */
void compute_note_verified(Compute *compute, uint32_t iteration);

/* The Jacobi check has failed at `failed_at`: drop everything and go on from `state`. If that is
 * only the next step back after an earlier failure, it is no `new_error`. */
void compute_rewind(Compute *compute, Checkpoint *state, uint32_t failed_at, bool new_error);

/* Only after it has ended. */
void compute_free(Compute *compute);
