/* How other runs' residues for one test compare with llcl's own. */
#pragma once

#include "peers/sightings.h"

typedef struct {
    unsigned agreed, differed;
    uint32_t last_agreed;     /* Before the first difference; 0 for none. */
    bool agrees_again;        /* After it. */
    const Sighting *mismatch; /* The first, or NULL. */
    uint64_t own_res64;       /* There. */
    int64_t own_shift,
        their_shift;   /* At the start; -1 if unknown. One that differs is preferred. */
    uint32_t imported; /* By either side, so that no match is independent. */
} Comparison;

Comparison comparison_new(void);

/* Call by rising iteration. An iteration that llcl imported is not compared at all. */
void comparison_add(Comparison *comparison, const Sighting *theirs, const Residue *own);

/* As in "first differs at iteration 20000 (log.txt:7 has 0x..., llcl 0x...); ...". */
char *comparison_describe_mismatch(const Comparison *comparison);

/* llcl's Residues of a test, by rising iteration: from its log, its last checkpoint and those of
 * the sorted `results` that are its own. */
GArray *comparison_own_residues(const char *dir, uint32_t p, TestKind kind, const GArray *results);

/* Adds a residue to those, in place of one at its iteration. */
void comparison_put(GArray *own, Residue residue);

/* Adds what a state has to compare, with its result if it has one. */
void comparison_put_state(GArray *own, const Checkpoint *state);

const Residue *comparison_find(const GArray *own, uint32_t iteration);
