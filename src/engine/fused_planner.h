/* Ranks the fused engine's shapes for a length and a device, by a model of its running time. */
#pragma once

#include "engine/fused_shape.h"

#define PLANNER_RANKS 8

typedef struct {
    FusedShape shape;
    double cycles; /* The modelled time of one squaring. */
} RankedShape;

/* Fills in the best, from the fastest, and returns how many fit the limits. */
unsigned planner_rank(NumberType numbers, uint32_t length, const GpuLimits *limits,
                      RankedShape best[PLANNER_RANKS]);
