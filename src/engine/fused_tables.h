/* The fused engine's tables, which alone know which frequency lies where. */
#pragma once

#include "engine/fused_shape.h"

/* Complex: the twiddles of a pass, by stage, seed and block. */
GArray *tables_pass_roots(const Pass *pass);

/* Complex: the twiddles of middle stage `middle`, by stored row, block and input. */
GArray *tables_middle_roots(const FusedShape *shape, unsigned middle);

/* For each group of the row pass: where its two rows start, as two uint32_t, and what its row adds
 * to the twiddles, as Complex by stage and seed. The first stage's include `scale`. */
void tables_rows(const FusedShape *shape, double scale, GArray **starts, GArray **factors);

/* The factor by which a squaring is too large on average, because constants are rounded. It is
 * within 2^-51 of 1, yet would add a quarter to the round-off of the largest words. */
long double tables_gain(const FusedShape *shape);
