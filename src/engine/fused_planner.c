#include "engine/fused_planner.h"
double planner_choose(uint32_t length, const GpuLimits *limits, FusedShape *shape) { return 0; }
