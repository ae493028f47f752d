#pragma once

#include "base/error.h"

#include <stdint.h>

/* Reads "M1398269", "m1398269", "1398269", "1,398,269" or "2^1398269-1", and checks the range. */
bool exponent_parse(const char *text, uint32_t *p, GError **error);

/* Whether the text has one of those forms, whatever its value. */
bool exponent_is_meant(const char *text);
