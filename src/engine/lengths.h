/* The transform lengths of the device engines, and the exponents that each is safe for. */
#pragma once

#include "engine/plan.h"

/* The engine's least length of at least `words`, or 0 if it has none. */
uint32_t length_at_least(EngineKind engine, uint32_t words);

/* For one of its lengths, the largest exponent whose whole test is expected to stay under the
 * round-off limit. */
uint32_t length_max_exponent(EngineKind engine, uint32_t length);

/* Reads "73728", "72K" or "7.5M". */
bool length_parse(const char *text, uint32_t *length, GError **error);

/* As in "72K" or "1.125K". */
char *length_format(uint32_t length);
