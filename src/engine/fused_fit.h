/* What fits on one unit of a device. scripts/check-cards holds these rules against each maker's
 * compiler. */
#pragma once

#include "engine/fused_shape.h"

#define MAX_GROUPS_PER_UNIT 16

/* What a unit sets aside for each group, besides the local memory that it asks for. */
#define RESERVED_LOCAL_BYTES 1024

/* The groups that there is local memory for, if each takes `bytes`. */
uint32_t fit_groups(const GpuLimits *limits, uint32_t bytes);

/* The same for the largest unit that any card may have. */
uint32_t fit_groups_at_most(uint32_t bytes);

/* Whether so many groups can hide each other's waits for memory. */
bool fit_has_enough_warps(const GpuLimits *limits, uint32_t threads, uint32_t groups);

/* The registers of a work-item, with so many groups on a unit. */
uint32_t fit_registers_offered(const GpuLimits *limits, uint32_t threads, uint32_t groups);

/* The most that leave a unit enough warps, or 0 if the compiler needs no telling. */
uint32_t fit_registers_ample(const GpuLimits *limits);

/* Whether the tile can stay in registers, to cross local memory in parts. */
bool fit_can_hold(const GpuLimits *limits, const Pass *pass);

/* The fewest that the pass is planned with. */
uint32_t fit_registers_needed(const GpuLimits *limits, const Pass *pass);

/* A cap some way above the pass's own, if the unit then still has enough warps. */
uint32_t fit_registers_loose(const GpuLimits *limits, const Pass *pass);

/* With primes, the registers with which NVIDIA's compiler spills next to nothing. */
uint32_t fit_registers_wanted(const Pass *pass);
