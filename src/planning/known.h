/* Residues of the Lucas-Lehmer sequence that other programs computed, to test a device with. */
#pragma once

#include "planning/planning.h"

typedef struct {
    uint32_t iteration;
    uint64_t res64;
} KnownResidue;

typedef struct {
    uint32_t p;
    KnownResidue quick, thorough;
} KnownTest;

/* From the shortest lengths to long ones. */
#define N_KNOWN_TESTS 5
extern const KnownTest known_tests[N_KNOWN_TESTS];

/* Runs the plan to that iteration, with a random shift and no second try at anything. Fails
 * with LLCL_ERROR_MISMATCH on another residue. */
bool known_check(Plan *plan, KnownResidue known, const char *cache_dir, NoticeFunction notice,
                 GError **error);
