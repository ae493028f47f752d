/* Timing the fused engine's candidate plans for an exponent, and keeping the fastest. */
#pragma once

#include "planning/planning.h"

typedef struct {
    Plan plan;
    double us_per_iteration, roundoff;
    const char *problem; /* Why it cannot be used, or NULL. */
} Trial;

typedef void (*TrialFunction)(const Trial *trial, void *data);

/* Tells of each trial, the planner's own choice first, and sets *winner to the one that it stores.
 * They run at the largest exponent that the record will hold for. */
bool tuner_run(Trial *winner, uint32_t p, const Hardware *hardware, TrialFunction tell, void *data,
               GError **error);
