/* Results, as PrimeNet's JSON lines. */
#pragma once

#include "base/text.h"
#include "store/checkpoint.h"

#include <jansson.h>

/* What a result says of its proof. */
typedef struct {
    unsigned power; /* 0 for none. */
    char md5[33];
} ProofRecord;

/* What a result says besides what the final state holds. */
typedef struct {
    const char *worktype;
    mpz_t residue;  /* The one to report. */
    bool is_hashed; /* The result is the residue's hash, and has no verdict. */
    bool is_prime;
    uint32_t residue_type; /* If not 0, the result also has more of the residue, and the proof. */
    ProofRecord proof;
    const char *check; /* The name of the kind's own check. */
    uint32_t check_errors;
    const char *user, *computer; /* May be NULL. */
} Finding;

/* The line, in ASCII and with no newline. */
char *result_format(const Checkpoint *final, const Finding *finding);

/* The text under a key of such a line, or "". */
char *result_field(const char *line, const char *key);
bool result_is_prime(const char *line);
ProofRecord result_proof(const char *line);

/* The known factors of any program's result, as in a Task; or NULL. */
char *result_known_factors(const json_t *result);

/* A file that is not there is empty. */
Text *result_read_file(const char *path, GError **error);

/* Whether the file holds the line. */
bool result_is_recorded(const char *path, const char *line);

/* Appends the line durably under the file's lock, unless it is already there; so after a crash,
 * just call this again. Fails with LLCL_ERROR_BUSY where another has the lock. */
bool result_append(const char *path, const char *line, GError **error);
