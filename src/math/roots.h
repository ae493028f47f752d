/* Roots of unity, worked out in extended precision and rounded once. */
#pragma once

#include <stdint.h>

typedef struct {
    double re, im;
} Complex;

/* exp(2 pi i k / n) */
Complex root_of_unity(uint64_t k, uint64_t n);

Complex root_times(uint64_t k, uint64_t n, double scale);

/* root_of_unity(k, n) - 1, which keeps more digits for a small angle. */
Complex root_minus_one(uint64_t k, uint64_t n);
