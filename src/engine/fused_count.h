/* A plain count of the fused kernels' work, which owes nothing to any one card. It ranks shapes
 * less well than fused_cost.h does on the card that that was fitted on, but cannot be far off on
 * any. */
#pragma once

#include "engine/fused_shape.h"

/* For one point. */
double count_pass(const Pass *pass);

/* For a whole squaring. */
double count_shape(const FusedShape *shape);
