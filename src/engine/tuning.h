/* The fused engine's plans that `llcl tune` measured to be fastest. A record holds for one device,
 * driver, set of limits, number type and version of the kernels, and for all the exponents that
 * have the same shortest safe length. It names one of the planner's candidates, so a damaged one
 * does no harm. */
#pragma once

#include "engine/plan.h"

/* The largest exponent that shares this plan's record. */
uint32_t tuning_last_exponent(const Plan *plan);

/* Puts the recorded plan in place of one from plan_choose, if there is a record. */
void tuning_apply(Plan *plan, const char *cache_dir);

bool tuning_store(const Plan *plan, const char *cache_dir, GError **error);
