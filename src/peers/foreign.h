/* Other programs' checkpoints: CUDALucas's, PRPLL's, Prime95's and Mlucas's. */
#pragma once

#include "store/history.h"

/* A Prime95 file holds up to four residues. */
#define FOREIGN_MAX_BYTES ((size_t)640 << 20)

typedef struct {
    const char *program; /* NULL if the file is none of these. */
    Checkpoint *state; /* With its residue unshifted, and all its iterations marked as imported. */
    /* PRPLL's PRP file holds the Gerbicz product of blocks of this length in place of the residue,
     * of which it has only the res64. Otherwise 0. */
    uint32_t block;
    uint64_t res64;
} Foreign;

void foreign_clear(Foreign *foreign);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Foreign, foreign_clear)

/* Knows a file by its contents, and checks its checksum. Mlucas's has its exponent in `name`. */
bool foreign_decode(Foreign *foreign, GBytes *bytes, const char *name, GError **error);

bool foreign_read(Foreign *foreign, const char *path, GError **error);

/* A file of PRPLL's with one residue for a proof. Returns whether it is sound. */
bool foreign_decode_point(GBytes *bytes, uint32_t p, mpz_ptr residue);

Residue foreign_residue(const Foreign *foreign);
