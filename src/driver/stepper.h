/* An engine that is running the sequence, with every check that does not need a thread of its own:
 * against GMP at the start and, if wanted, in step; for LL, on stuck values and on a zero at the
 * end; and for the others, Gerbicz's. */
#pragma once

#include "driver/gerbicz.h"
#include "driver/start_check.h"
#include "driver/test.h"

typedef struct {
    const TestOptions *options;
    bool has_proof;          /* So the engine also gets the registers for that. */
    StartCheck *start_check; /* Kept for later engines. */
    Calculator calculator;   /* Its engine is NULL while closed. The owner sets its pulse. */
    Engine *validator;       /* GMP in step, or NULL. */
    Gerbicz gerbicz;
    uint32_t length;
    uint32_t iteration; /* Counts a batch that failed, too. */
    double roundoff;    /* The largest in the last call, also if that failed. */
} Stepper;

unsigned stepper_registers(TestKind kind, bool has_proof);

/* After a failure of any of these, other than LLCL_ERROR_STOPPED, close the stepper. */
bool stepper_open(Stepper *stepper, const Plan *plan, const Checkpoint *from, GError **error);

/* `block` is as for gerbicz_run. */
bool stepper_run(Stepper *stepper, uint32_t count, uint32_t block, GError **error);

/* The state now, checked. `last` is the good one before it, whose other fields it takes over. */
Checkpoint *stepper_read(Stepper *stepper, const Checkpoint *last, GError **error);

/* The same without the checks. */
Checkpoint *stepper_glance(Stepper *stepper, const Checkpoint *last, GError **error);

/* All the work so far, at once: where checking it would take long, as `last` with work ahead. */
Checkpoint *stepper_put_away(Stepper *stepper, const Checkpoint *last, GError **error);

void stepper_close(Stepper *stepper);
void stepper_clear(Stepper *stepper);
