/* The fused engine's tables, which alone know which frequency lies where. Tables of twiddles have
 * each lane in turn. */
#pragma once

#include "engine/fused_shape.h"
#include "math/words.h"

typedef struct {
    const FusedShape *shape;
    const Numbers *numbers;
    WordLayout layout;
} Tables;

/* The twiddles of a pass, by stage, seed and block. Where they hold weights, the inverse ones
 * follow the forward ones. */
GArray *tables_pass_roots(Tables tables, const Pass *pass);

/* uint32_t: for each job of the columns' core, the sum of the phases of those weights. */
GArray *tables_folded_phases(Tables tables);

/* The twiddles of middle stage `middle`, by stored row, block and input. */
GArray *tables_middle_roots(Tables tables, unsigned middle);

/* For each row tile: where its two rows start, as two uint32_t; and what its row adds to the
 * twiddles, by stage and seed. The first stage's include `scale`. */
void tables_rows(Tables tables, double scale, GArray **starts, GArray **factors);

/* The factor by which a squaring is too large on average in the real lane, because constants are
 * rounded. It is within a few last bits of 1, yet would add a quarter to the round-off of the
 * largest words. */
long double tables_gain(Tables tables);
