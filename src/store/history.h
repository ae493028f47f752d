/* The log of a test's interim residues, which outlives its checkpoints. A line takes the place of
 * all earlier ones from its iteration on, so going back needs no rewriting. */
#pragma once

#include "store/checkpoint.h"

/* One residue of one run, by any program. */
typedef struct {
    uint32_t p;
    const JobKind *kind;
    uint32_t iteration;
    uint64_t res64;
    int64_t first_shift; /* -1 if it is not known. */
    uint32_t imported;   /* The iterations that the run took over from another. */
} Residue;

Residue residue_of(const Checkpoint *state);

/* The first from `iteration` on, of Residues in rising order; or NULL. The array may be NULL. */
const Residue *residues_from(const GArray *residues, uint64_t iteration);

/* Not synced, and a failure is ignored: a lost line only leaves less to compare. */
void history_append(const char *dir, const Residue *residues, size_t count);

/* The Residues that stand, from the earliest. Empty if there is no log. */
GArray *history_read(const char *dir, uint32_t p, const JobKind *kind);
