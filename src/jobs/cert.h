/* A Cert: squarings of the value in M<p>.cert, which comes with the assignment. Its result is the
 * hash of the last. */
#pragma once

#include "jobs/kind.h"

extern const JobKind cert_kind;

/* Deletes M<p>.cert, unless it no longer holds the start value of this finished Cert. */
void cert_delete_start(const char *dir, const Checkpoint *final);
