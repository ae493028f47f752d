/* The part of fused_cost.h for the number types that have primes. */
#pragma once

#include "engine/fused_shape.h"

double primes_cost_of_pass(const Pass *pass, uint32_t points, uint32_t per_unit,
                           const GpuLimits *limits);
double primes_cost_of_resident_pass(const Pass *pass, uint32_t points, const GpuLimits *limits);

/* The multiplier's cycles in a butterfly of a prime lane and its twiddles. */
double primes_butterfly_cycles(unsigned radix);

/* A factor on the cost of every shape of so many points. */
double primes_length_penalty(uint32_t points, const GpuLimits *limits);
