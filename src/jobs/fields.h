/* The fields of a work line that are left once the ID, the factors and the named ones are out. */
#pragma once

#include "jobs/task.h"

#define MAX_FIELDS 12

typedef struct {
    const char *items[MAX_FIELDS];
    unsigned count;
} Fields;

/* Such as bits of trial factoring. Three digits would be part of an exponent with commas in it. */
bool field_is_small(const char *field);
bool fields_check_small(const Fields *fields, unsigned first, unsigned end, GError **error);

/* Whether the first four are k, b, n and c of k b^n + c with k = 1 and b = 2. */
bool fields_start_as_mersenne(const Fields *fields);

/* These set the job's exponent: from 1,2,p,-1, and from p among small fields. */
bool fields_parse_number(const Fields *fields, Job *job, GError **error);
bool fields_parse_exponent(Fields *fields, Job *job, GError **error);
