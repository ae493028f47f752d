/* Which plan a test runs on, and what to do when it fails.
 *
 * The first answer to an error is to try the same again. If the test then gets past the place, the
 * hardware was at fault. If not, the plan changes, one step at a time, until the steps run out.
 * Most changes are temporary: once the test is past the trouble, it tries the faster plan again. */
#pragma once

#include "planning/planning.h"

/* Errors since the test last got past one. */
typedef struct {
    unsigned errors;
    unsigned counted;   /* Those of them that cost work. */
    unsigned tried;     /* A bit for each kind of change made meanwhile. */
    uint32_t failed_at; /* The furthest iteration at which one of them showed. */
} Streak;

typedef struct {
    const Hardware *hardware;
    NoticeFunction notice;
    Plan plan;
    NumberType numbers;   /* The type to use unless a change says otherwise. */
    unsigned n_registers; /* That any plan must have room for. */
    bool plan_has_run;    /* It has passed the check at the start. */
    double roundoff;      /* The largest that it has passed with. */
    ErrorCounts errors;
    Streak streak, jacobi_streak; /* Only a Jacobi check that passes ends the second. */
    unsigned changes;             /* Of plan, so far. */

    /* Changes that last: for a length that is too short, or for errors that only the Jacobi check
     * saw. `proven` is without those that have yet to get the test past its errors. */
    PlanChanges lasting, proven;

    PlanChanges temporary, dropped; /* The second is the first as it was before a return. */
    unsigned cured;                 /* The errors that count as repeated because of them. */
    int64_t return_us;              /* When to drop them. */
    int64_t return_wait_us;         /* How long the next ones are kept. */
    bool is_returning;              /* They were dropped, and the test has yet to get further. */
} Recovery;

bool recovery_init(Recovery *recovery, const Hardware *hardware, NoticeFunction notice,
                   const Checkpoint *from, unsigned n_registers, GError **error);

/* Whether no error has a say in the plan. */
bool recovery_is_untroubled(const Recovery *recovery);

/* Plans again, with this number type. */
void recovery_take_numbers(Recovery *recovery, NumberType numbers);

/* Counts an error that cost work. */
void recovery_count(Recovery *recovery, const GError *failure);

/* Sets the plan to go back with, after an error that showed at `iteration`, with that round-off.
 * Returns false to give up. */
bool recovery_handle(Recovery *recovery, const GError *failure, uint32_t iteration,
                     double roundoff);

/* The test has a good state at `iteration`, and the Jacobi check has passed up to `verified`.
 * Returns whether that changes what is known of its errors. */
bool recovery_note_progress(Recovery *recovery, uint32_t iteration, uint32_t verified);

/* Call at a good state. Returns true if it has dropped temporary changes, and so changed the plan.
 */
bool recovery_return(Recovery *recovery);
