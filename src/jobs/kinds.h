/* The list of all kinds of job. */
#pragma once

#include "jobs/kind.h"

/* Ends with NULL. */
extern const JobKind *const job_kinds[];
extern const int n_job_kinds;

/* By JobKind.name; NULL for none. */
const JobKind *job_kind_named(const char *name);
