/* GIMPS's proof files, version 2. */
#pragma once

#include "jobs/task.h"

typedef struct {
    uint32_t p;
    const char *factors; /* As in a Task. */
    unsigned power;
    unsigned parts;   /* Proofs of consecutive stretches; only Prime95 writes more than one. */
    GBytes *residues; /* Of each part: its last residue, then its middles. */
} Proof;

void proof_clear(Proof *proof);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Proof, proof_clear)

/* The lines that come before the residues of a proof in one part. */
char *proof_format_header(const Proof *proof);

/* Fails with LLCL_ERROR_USAGE for what is no proof that llcl knows, which its header shows, and
 * with LLCL_ERROR_MISMATCH for one that is damaged. */
bool proof_read(Proof *proof, const char *path, GError **error);

/* Residue `index` of the file. Fails with LLCL_ERROR_MISMATCH on one that no true proof has. */
bool proof_residue(const Proof *proof, unsigned index, mpz_ptr residue, GError **error);
