/* Choosing a plan's length and shape. */
#pragma once

#include "engine/plan.h"

/* Given the engine, p, number type, device and limits, picks the fastest length from `shortest` up
 * that is safe for a whole test, and its shape. */
bool plan_choose(Plan *plan, uint32_t shortest, GError **error);

/* The Plans that plan_choose weighs, from the best by a ranking. Last come those that
 * only a trial may pick: where groups wait, and on NVIDIA's cards one that may spill registers. */
GArray *plan_candidates(const Plan *plan, Ranking ranking);

/* As plan_choose with a given length, safe or not. One that the engine lacks, or whose words could
 * not hold p bits at all, gets the next one up. */
bool plan_force(Plan *plan, uint32_t length, GError **error);

/* About the largest exponent whose Lucas-Lehmer test the device has the memory for. */
uint32_t plan_largest_exponent(const GpuDevice *device);
