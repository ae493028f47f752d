#include "engine/kinds.h"

const EngineKind *const engine_kinds[] = {&fused_engine, &clfft_engine, &gmp_engine, NULL};
