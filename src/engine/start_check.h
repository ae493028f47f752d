/* The check of a new engine against GMP, on a random full-size residue. */
#pragma once

#include "base/background.h"
#include "engine/engine.h"

/* GMP does its half while kernels are built. One serves any number of engines. */
Background *start_check_prepare(uint32_t p);

/* The engine's register 0 is overwritten. */
bool start_check_run(Background *prepared, Engine *engine, GError **error);
