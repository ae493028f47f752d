/* The Lucas-Lehmer test: s(0) = 4, s(i + 1) = s(i)^2 - 2 modulo M = 2^p - 1, and M is prime exactly
 * when s(p - 2) is zero. The checks on the sequence need a prime p, and pass for any other. */
#pragma once

#include "jobs/kind.h"

#define LL_ADDEND (-2)

extern const JobKind ll_kind;
