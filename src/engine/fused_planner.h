/* Ranks the fused engine's shapes for a length and a device, by a model of its running time. */
#pragma once

#include "engine/fused_shape.h"

/* The RankedShapes that fit the limits, in no order. Of those that are alike in form, middle
 * stages, group sizes and height, it gives the fastest. A GPU gets the waiting form even if it
 * lacks `can_wait`. */
GArray *planner_shapes(NumberType numbers, uint32_t length, const GpuLimits *limits,
                       Ranking ranking);
