/* Picks the fused engine's shape for a length and a device, by a model of its running time. */
#pragma once

#include "engine/fused_shape.h"

/* Returns the modelled time of one squaring in clock cycles, or 0 if no shape fits the limits. */
double planner_choose(uint32_t length, const GpuLimits *limits, FusedShape *shape);
