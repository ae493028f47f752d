/* An engine that is running a job's sequence, with every check that needs no thread of its own:
 * those of its kind, and against GMP at the start and, if wanted, in step. */
#pragma once

#include "jobs/kind.h"
#include "jobs/squaring.h"
#include "planning/planning.h"

typedef struct {
    const Squaring *squaring;
    unsigned n_registers;
    Use validation;
    const Hardware *hardware;

    Squarer squarer;         /* Its engine is NULL while closed. The owner sets its hook. */
    Background *start_check; /* Kept for later engines. */
    Engine *validator;       /* GMP in step, or NULL. */
    uint32_t length;
    uint32_t iteration; /* Counts a batch that failed, too. */
    double roundoff;    /* The largest in the last call, also if that failed. */
} Sequence;

/* Closed. With a proof, its engines also get the registers for that. */
Sequence sequence_new(const JobKind *kind, bool has_proof, Use validation,
                      const Hardware *hardware);

/* NULL while closed. */
Engine *sequence_engine(const Sequence *sequence);

/* After a failure of any of these, other than LLCL_ERROR_STOPPED, close the sequence. */
bool sequence_open(Sequence *sequence, Plan *plan, const Checkpoint *from, NoticeFunction notice,
                   GError **error);
bool sequence_run(Sequence *sequence, uint32_t count, Forecast forecast, GError **error);

/* The state now, checked. `last` is the good one before it, whose other fields it takes over. */
Checkpoint *sequence_read(Sequence *sequence, const Checkpoint *last, GError **error);
Checkpoint *sequence_read_unchecked(Sequence *sequence, const Checkpoint *last, GError **error);

/* All the work so far, at once: where checking it would take long, as `last` with work ahead. */
Checkpoint *sequence_suspend(Sequence *sequence, const Checkpoint *last, GError **error);

void sequence_close(Sequence *sequence);
void sequence_clear(Sequence *sequence);
