/* How other runs' residues for one test compare with llcl's own. */
#pragma once

#include "peers/own_run.h"

typedef struct {
    unsigned agreed, differed;
    unsigned missing;     /* Not compared, since llcl has no residue or verdict of its own there. */
    unsigned undone;      /* Differed, in work that the other run went back on. */
    uint32_t last_agreed; /* Before the first difference; 0 for none. */
    bool agrees_again;    /* After it. */
    const PeerResidue *mismatch; /* The first, or NULL. */
    uint64_t own_res64;          /* There. */
    bool is_about_verdict;       /* Or else the two verdicts are opposite. */
    int64_t own_shift,
        their_shift;   /* At the start; -1 if unknown. One that differs is preferred. */
    uint32_t imported; /* By either side, so that no match is independent. */
} Comparison;

Comparison comparison_new(void);

/* Settles each guess that has a residue which agrees. */
void comparison_settle(PeerRange theirs, const OwnRun *own);

/* Call by rising iteration. An iteration that llcl imported is not compared at all, and a guess
 * only once it is settled. */
void comparison_add(Comparison *comparison, PeerRange theirs, const OwnRun *own);

/* As in "the first difference is at iteration 20000, where log.txt:7 has 0x... and llcl 0x...". */
char *comparison_describe_mismatch(const Comparison *comparison);

/* What neither agreed nor is a mismatch, as in "; 11 not compared"; or "". */
char *comparison_describe_rest(const Comparison *comparison);
