/* The transform lengths of the device engines, and the exponents that each is safe for. */
#pragma once

#include "engine/plan.h"

/* The least length of at least `words` that the plan's engine and number type have, or 0. */
uint32_t length_at_least(const Plan *plan, uint32_t words);

/* For one of their lengths, the largest exponent whose whole test is expected to stay under the
 * round-off limit. */
uint32_t length_max_exponent(const Plan *plan, uint32_t length);

/* Their shortest length that is safe for the plan's exponent, or 0. */
uint32_t length_shortest_safe(const Plan *plan);

/* The largest exponent that their kernels can hold at all in this length. */
uint64_t length_capacity(const Plan *plan, uint32_t length);

/* Of any engine. */
uint32_t length_longest(void);
