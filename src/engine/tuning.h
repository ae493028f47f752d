/* The fused engine's plans that were measured to be fastest. A record holds for one device, driver,
 * set of limits and version of the kernels, and for all the exponents that have the same shortest
 * safe length. It names one of the planner's candidates, so a damaged one does no harm. */
#pragma once

#include "engine/plan.h"

/* The largest exponent that shares this plan's record. */
uint32_t tuning_last_exponent(const Plan *plan);

/* If there is a record for the number type of a plan from plan_choose, puts the recorded plan in
 * its place and returns true. */
bool tuning_apply(Plan *plan, const char *cache_dir);
bool tuning_store(const Plan *plan, const char *cache_dir, GError **error);

/* The same for the choice between the number types. Only the plan's p, device and limits count. */
bool tuning_find_numbers(NumberType *numbers, const Plan *plan, const char *cache_dir);
bool tuning_store_numbers(NumberType numbers, const Plan *plan, const char *cache_dir,
                          GError **error);
