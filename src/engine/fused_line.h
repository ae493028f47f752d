/* Finds the best passes for a line of the fused engine's matrix. */
#pragma once

#include "engine/fused_fit.h"

#define N_GROUP_SIZES 11

typedef struct {
    Pass pass;
    double cost; /* Infinite while there is no pass. */
} Choice;

/* By group size, and by groups on a unit less one. */
typedef struct {
    Choice choices[N_GROUP_SIZES][MAX_GROUPS_PER_UNIT];
} Line;

typedef struct {
    const GpuLimits *limits;
    NumberType numbers;
    uint32_t points;
    uint32_t resident_per_unit; /* 0 unless the passes are for the resident form. */
    Ranking ranking;
} LineSearch;

/* Free it with g_free. */
Line *line_search(const LineSearch *search, PassKind kind, uint32_t length);
Choice line_cheapest(const Line *line);
Choice line_cheapest_of_size(const Line *line, size_t size);
