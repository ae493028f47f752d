/* An engine that is running the sequence, with every check that does not need a thread of its own:
 * against GMP at the start and, if wanted, in step; on stuck values; and on a zero at the end. */
#pragma once

#include "driver/start_check.h"
#include "driver/test.h"

typedef struct {
    const TestOptions *options;
    StartCheck *start_check; /* Kept for later engines. */
    Engine *engine;          /* NULL while closed. */
    Engine *validator;       /* GMP in step, or NULL. */
    uint32_t length;
    uint32_t iteration; /* Counts a batch that failed, too. */
    double roundoff;    /* The largest in the last call, also if that failed. */
} Stepper;

/* After a failure of any of these, close the stepper. */
bool stepper_open(Stepper *stepper, const Plan *plan, const Checkpoint *from, GError **error);
bool stepper_run(Stepper *stepper, uint32_t count, GError **error);

/* The state now, checked. `last` is the good one before it, whose other fields it takes over. */
Checkpoint *stepper_read(Stepper *stepper, const Checkpoint *last, GError **error);

void stepper_close(Stepper *stepper);
void stepper_clear(Stepper *stepper);
