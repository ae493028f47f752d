/* The residues in any program's results, logs or checkpoint. */
#pragma once

#include "base/text.h"
#include "store/history.h"

/* PRP results of types 3 and 4 are the residues at p and p - 1. Types 1 (and 5) and 2 are none of
 * the sequence, and stand at these iterations past its end. */
#define PRP_TYPE_1(p) ((p) + 1)
#define PRP_TYPE_2(p) ((p) + 2)

typedef struct {
    Residue residue;
    const char *path; /* The caller's. */
    unsigned line;    /* 0 in a checkpoint. */
    bool is_result;   /* As opposed to an interim residue. */
    bool is_llcl;
} Sighting;

/* Adds the file's Sightings. A line that looks like a result but cannot be read gets a notice. */
bool sightings_read(GArray *sightings, const char *path, NoticeFunction notice, GError **error);

/* Reads one JSON result. */
bool sighting_from_json(Sighting *sighting, const char *line);

/* Sorts by exponent, kind and iteration. Where a log has an iteration twice, as after going back,
 * only the later line stays. */
void sightings_sort(GArray *sightings);

typedef struct {
    unsigned first, end;
} SightingRange;

/* The indexes of one test's, once they are sorted. */
SightingRange sightings_of(const GArray *sightings, uint32_t p, TestKind kind);
