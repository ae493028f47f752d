/* What is asked of an exponent. */
#pragma once

#include "base/error.h"
#include "math/mersenne.h"

#define AID_DIGITS 32
#define PRP_BASE 3

typedef enum { TEST_LL, TEST_PRP, TEST_CERT, N_TEST_KINDS } TestKind;

/* As in results: "LL", "PRP" and "Cert". */
extern const char *const test_names[N_TEST_KINDS];

typedef struct {
    TestKind kind;
    char aid[AID_DIGITS + 1]; /* PrimeNet's assignment ID, or "". */
    uint32_t squarings;       /* Of a Cert. */
    uint32_t residue_type;    /* Of a PRP test: 2 to 5, or 0 for the usual, which is 1. */
    const char *factors;      /* For type 5, as in "23,89", and else NULL. Interned. */
} Task;

uint32_t task_iterations(const Task *task, uint32_t p);

/* Returns false unless `text` is an assignment ID. */
bool task_set_aid(Task *task, const char *text);

/* Whether the two give the same result, whatever their IDs. */
bool task_is_like(const Task *a, const Task *b);

/* The number under test: "M29", or with known factors "M29/233/1103". */
char *task_name_number(uint32_t p, const char *factors);

/* Multiplies the factors. Fails unless that gives a proper divisor of 2^p - 1. */
bool task_multiply_factors(mpz_ptr product, const char *factors, uint32_t p, GError **error);
