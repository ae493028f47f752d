/* The exponents that llcl takes, as people type them. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define MAX_EXPONENT 1200000000U

/* Reads "M1398269", "m1398269", "1398269", "1,398,269" or "2^1398269-1", and checks the range. */
bool exponent_parse(const char *text, uint32_t *p, GError **error);

/* Whether the text has one of those forms, whatever its value. */
bool exponent_is_meant(const char *text);
