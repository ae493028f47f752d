/* Which of a number type's plans to time next.
 *
 * The planner's model was fitted on one card, and may be far off on another. So plans are also
 * ranked by a plain count of their work, and after the best of each ranking come plans that differ
 * from the fastest so far in one trait at a time. */
#pragma once

#include "engine/plan.h"

typedef struct Contest Contest;

/* Among plan_candidates. */
Contest *contest_new(const Plan *plan);
void contest_free(Contest *contest);

/* Each of these gives a plan that it has not given before, or NULL. Unless `like` is NULL, the
 * first keeps to its form and middle stages. */
const Plan *contest_best_by_model(Contest *contest, const Plan *like);
const Plan *contest_best_by_count(Contest *contest);
const Plan *contest_rival_of(Contest *contest, const Plan *leader);
