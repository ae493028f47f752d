/* Roots of unity, in extended precision so that a table rounds them only once. */
#pragma once

#include <stdint.h>

typedef struct {
    long double re, im;
} ExactComplex;

/* exp(2 pi i k / n) */
ExactComplex root_of_unity(uint64_t k, uint64_t n);
