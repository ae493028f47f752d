/* How a kind of job advances its sequence in register 0 of an engine, and checks what comes out. */
#pragma once

#include "engine/powers.h"
#include "jobs/state.h"

/* An engine, with what Gerbicz's check needs to know of the work in it. */
typedef struct {
    BatchedEngine batched;
    uint32_t block;  /* The length of a block, or 0 while register 0 holds the trusted value. */
    uint32_t filled; /* The squarings of the last block so far. */
} Squarer;

/* What is expected of the work from one check to the next. */
typedef struct {
    uint32_t squarings;
    double us_per_iteration; /* 0 for unknown. */
} Forecast;

typedef struct Squaring {
    unsigned registers; /* With more than one, it also multiplies. */
    int addend;         /* What an iteration adds to the square. */

    /* Goes on from this state, or from its work ahead if it has any. */
    bool (*load)(Squarer *squarer, const Checkpoint *from, GError **error);
    bool (*advance)(Squarer *squarer, uint32_t count, Forecast forecast, GError **error);

    /* Fails unless `state`, as just read from the engine, may follow from `last`, which is good. */
    bool (*check)(Squarer *squarer, const Checkpoint *state, const Checkpoint *last,
                  GError **error);

    /* Reads the unchecked work, so that a stop need not wait for a check. NULL if that is quick. */
    bool (*suspend)(const Squarer *squarer, Ahead *ahead, GError **error);
} Squaring;
