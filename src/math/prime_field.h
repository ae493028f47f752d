/* The integers modulo a prime q = -1 mod `points`, with i added. A root of unity of that order has
 * its conjugate as its inverse, and 2 has a root of twice that order among the integers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Both halves are in [0, q). */
typedef struct {
    uint32_t re, im;
} FieldNumber;

typedef struct {
    uint32_t q, points;
    FieldNumber root;     /* Of order `points`; a quarter of that power of it is i. */
    uint32_t root_of_two; /* Its power 2 * points is 2. */
} PrimeField;

/* The largest such prime under `below` <= 2^31, or 0. `points` must be a multiple of 8. */
uint32_t prime_field_find(uint32_t points, uint32_t below);
PrimeField prime_field_new(uint32_t q, uint32_t points);

uint32_t prime_field_multiply(const PrimeField *field, uint64_t a, uint64_t b);
uint32_t prime_field_invert(const PrimeField *field, uint64_t a);

/* What stands for exp(2 pi i k / n), where n divides `points`. */
FieldNumber prime_field_root(const PrimeField *field, uint64_t k, uint64_t n);

/* What stands for 2^(phase / (2 * points)). */
uint32_t prime_field_weight(const PrimeField *field, int64_t phase);

/* The number within q / 2 of zero that equals a. */
int32_t prime_field_centre(const PrimeField *field, uint32_t a);
