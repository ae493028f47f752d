/* One job of any kind, from its checkpoints to its result. */
#pragma once

#include "planning/planning.h"
#include "run/observer.h"
#include "run/request.h"
#include "run/schedule.h"

typedef struct {
    Use validation;
    int64_t jacobi_interval_us, watchdog_us;
} Checks;

/* Only run.c sees this whole. It gives each of its modules the parts that it uses. */
typedef struct {
    Request request;
    Hardware hardware;
    Storage storage;
    Timing timing;
    Checks checks;
    Observer observer;
} RunSetup;

typedef enum {
    RUN_FAILED,
    RUN_FINISHED,
    RUN_PAUSED,  /* At the last iteration or the time limit. */
    RUN_STOPPED, /* Because of should_stop. */
} RunEnd;

typedef struct {
    RunEnd end;
    Checkpoint *state; /* The furthest that can be trusted, with a result if finished; or NULL. */
    GError *error;     /* What failed. Can come with any end: say, a finished test's result. */
    bool device_lost;  /* A new process might get further. */
    /* The compute thread is still busy or stuck, and uses the setup. End the process without
     * running exit handlers. */
    bool abandoned;
} RunOutcome;

RunOutcome run_to_end(const RunSetup *setup);
void run_outcome_clear(RunOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunOutcome, run_outcome_clear)
