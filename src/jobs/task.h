/* What is asked of an exponent. */
#pragma once

#include "base/error.h"
#include "math/mersenne.h"

#define AID_DIGITS 32
#define PRP_BASE 3

typedef struct JobKind JobKind;

typedef struct {
    const JobKind *kind;
    char aid[AID_DIGITS + 1]; /* PrimeNet's assignment ID, or "". */
    uint32_t squarings;       /* Of a Cert. */
    uint32_t residue_type;    /* Of a PRP test: 2 to 5, or 0 for the usual, which is 1. */
    const char *factors;      /* For type 5, as in "23,89", and else NULL. Interned. */
} Task;

typedef struct {
    uint32_t p; /* 0 for a line that asks for nothing: blank, a comment or a heading. */
    Task task;
    uint32_t length; /* The transform length that the line suggests, or 0. */
    unsigned line;   /* Its number in a work file. */
} Job;

/* Returns false unless `text` is an assignment ID. */
bool task_set_aid(Task *task, const char *text);

/* Whether the two give the same result, whatever their IDs. */
bool task_is_like(const Task *a, const Task *b);
bool job_is_like(const Job *a, const Job *b);

/* The number under test: "M29", or with known factors "M29/233/1103". */
char *task_name_number(uint32_t p, const char *factors);

/* Multiplies the factors. Fails unless that gives a proper divisor of 2^p - 1. */
bool task_multiply_factors(mpz_ptr product, const char *factors, uint32_t p, GError **error);
