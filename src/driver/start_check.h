/* The check of a new engine against GMP, on a random full-size residue. */
#pragma once

#include "engine/engine.h"

typedef struct StartCheck StartCheck;

/* GMP starts on its half in the background, while kernels are built. */
StartCheck *start_check_new(uint32_t p);
void start_check_free(StartCheck *check);

/* The engine's register 0 is overwritten. */
bool start_check_run(StartCheck *check, Engine *engine, GError **error);
