/* A model of the fused kernels' running time, in clock cycles. It only has to rank shapes. */
#pragma once

#include "engine/fused_shape.h"

/* One launch of a pass over `points` points, with `per_unit` groups at a time on each unit. */
double cost_of_pass(const Pass *pass, uint32_t points, uint32_t per_unit, const GpuLimits *limits);

/* One squaring in the stream kernel, for doubles. */
double cost_of_stream(const FusedShape *shape, uint32_t per_unit, const GpuLimits *limits);

/* One pass of one squaring in the resident kernel. */
double cost_of_resident_pass(const Pass *pass, uint32_t points, uint32_t per_unit,
                             const GpuLimits *limits);

/* A middle stage, there and back. */
double cost_of_middle(NumberType numbers, unsigned radix, uint32_t points, const GpuLimits *limits);
