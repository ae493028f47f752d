/* What a device's rates of arithmetic say of its speed with each number type. */
#pragma once

#include "engine/numbers.h"
#include "engine/probes.h"

/* A rough time in seconds for one squaring modulo M_p, with at least `length` words. */
double rates_time(const Rates *rates, NumberType numbers, uint32_t p, uint32_t length);

/* The type for which that is less. */
NumberType rates_choose(const Rates *rates, uint32_t p, uint32_t length);
