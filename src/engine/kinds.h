/* The engines. Each defines its own EngineKind; planning/planning.c chooses among them. */
#pragma once

#include "engine/plan.h"

extern const EngineKind fused_engine, clfft_engine, gmp_engine;

/* Ends with NULL. */
extern const EngineKind *const engine_kinds[];
