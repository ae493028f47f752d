/* Which plan a test runs on, and what to do when it fails.
 *
 * The first answer to an error is to try the same again. If the test then gets past the place, the
 * hardware was at fault. If not, the plan changes, one step at a time, until the steps run out. */
#pragma once

#include "driver/test.h"

typedef struct {
    const TestOptions *options;
    Plan plan;
    ErrorCounts errors;
    Detour proven;      /* What has got the test past its errors, and is worth remembering. */
    Detour detour;      /* The same with the changes now on trial. */
    Detour stopgap;     /* Changes forced by failing calls, which the next run need not repeat. */
    bool plan_has_run;  /* It has passed the check at the start. */
    double roundoff;    /* The largest that it has passed with. */
    unsigned streak;    /* Errors since the test last got past one. */
    unsigned tried;     /* A bit for each kind of change made during the streak. */
    uint32_t failed_at; /* The furthest iteration at which one of them showed. */
    bool awaits_jacobi; /* One of them was a failed Jacobi check, which only a pass ends. */
} Recovery;

/* The plan that the hardware settings ask for, with no detour. */
bool recovery_plan(Plan *plan, uint32_t p, const Hardware *hardware, GError **error);

bool recovery_init(Recovery *recovery, const TestOptions *options, const Checkpoint *from,
                   GError **error);

/* Counts an error that showed at `iteration`, with that round-off, and sets the plan to go back
 * with. Returns false to give up. */
bool recovery_handle(Recovery *recovery, const GError *failure, uint32_t iteration,
                     double roundoff);

/* The test has a good state at `iteration`, and the Jacobi check has passed up to `verified`.
 * Returns whether that ends a streak of errors. */
bool recovery_note_progress(Recovery *recovery, uint32_t iteration, uint32_t verified);
