/* From what the user asked for and what the device offers, to a plan. */
#pragma once

#include "driver/test.h"

/* The fused engine's number type: as asked for, or the one that the device is faster at. The first
 * time that this is left to a GPU, it is timed. */
NumberType planning_numbers(uint32_t p, const Hardware *hardware);

/* A plan that has room for so many registers. `numbers` is from planning_numbers. */
bool planning_make(Plan *plan, uint32_t p, const Hardware *hardware, NumberType numbers,
                   Detour detour, unsigned n_registers, GError **error);

/* The plan that the hardware settings ask for, with no detour. */
bool planning_default(Plan *plan, uint32_t p, const Hardware *hardware, GError **error);
