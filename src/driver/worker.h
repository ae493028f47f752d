/* The thread that iterates. It checks every state that it reads, goes back when one fails, and
 * hands good ones to the supervisor in test.c; it touches no file until it builds a proof. */
#pragma once

#include "driver/prover.h"
#include "driver/recovery.h"

/* What the worker has to tell. Each Checkpoint is a reference, or NULL. */
typedef struct {
    Checkpoint *good;    /* Its newest state short of the end. */
    Checkpoint *to_save; /* The newest that is due to be saved. */
    Checkpoint *final;   /* The end of the test. The worker then waits for an order. */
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
} WorkerNews;

void worker_news_clear(WorkerNews *news);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkerNews, worker_news_clear)

typedef struct Worker Worker;

Worker *worker_start(const Recovery *recovery, Checkpoint *from, unsigned proof_power);

/* Waits up to the timeout for news. `to_save`, `final` and the arrays are each delivered once. */
WorkerNews worker_poll(Worker *worker, int64_t timeout_us);

/* Asks it to hand over its state and end. */
void worker_stop(Worker *worker);

/* Asks it to build the proof of its final state, now that all points are in the store. */
void worker_prove(Worker *worker, Checkpoint *final);

/* The Jacobi check has passed at this iteration. */
void worker_note_verified(Worker *worker, uint32_t iteration);

/* The Jacobi check has failed at `failed_at`: drop everything and go on from `state`. If that is
 * only the next step back after an earlier failure, it is no `new_error`. */
void worker_rewind(Worker *worker, Checkpoint *state, uint32_t failed_at, bool new_error);

/* Only after it has ended. */
void worker_free(Worker *worker);
