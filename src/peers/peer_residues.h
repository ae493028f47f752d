/* The residues that other runs have given, and where. */
#pragma once

#include "store/history.h"

/* PRP results of types 3 and 4 are the residues at p and p - 1. Types 1 (and 5) and 2 are none of
 * the sequence, and stand at these iterations past its end. So does a cofactor's bare verdict,
 * whose res64 is 1 for a probable prime. */
#define PRP_TYPE_1(p) ((p) + 1)
#define PRP_TYPE_2(p) ((p) + 2)
#define PRP_VERDICT(p) ((p) + 3)

/* The iteration that a result of this residue type stands at; 0 for no type. */
uint32_t place_of_type(uint32_t p, int64_t type);

/* Lines of one run that do not say all that is needed, and so have several possible readings. One
 * residue that agrees settles the reading. Until then, none that differs is a mismatch. */
typedef struct {
    int reading; /* -1 until it is settled. */
    const char *path;
    unsigned first_line, lines;
} Guess;

typedef struct {
    Residue residue;
    const char *path; /* The caller's. */
    unsigned line;    /* 0 in a checkpoint. */
    bool is_result;   /* As opposed to an interim residue. */
    bool has_verdict; /* It says whether M, less any factors, is prime. */
    bool is_prime;
    const char *factors; /* As in a Task. */
    bool is_llcl;
    bool is_reload; /* From a save that the run read, so it corrects no earlier line. */
    bool is_undone; /* The run later went back to a save from before it. */
    bool is_third;  /* The res64 is that of a third of the residue, modulo M. */
    Guess *guess;   /* NULL if the line says all. */
    int reading;
} PeerResidue;

typedef struct {
    GArray *all;        /* Of PeerResidue. */
    GPtrArray *guesses; /* Owns those that they point to. */
} PeerResidues;

PeerResidues peer_residues_new(void);
void peer_residues_clear(PeerResidues *peers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PeerResidues, peer_residues_clear)

Guess *peer_residues_add_guess(PeerResidues *peers, const char *path, unsigned line);

/* What a line states, in llcl's count of iterations. */
typedef struct {
    const JobKind *kind;
    uint64_t p, iteration; /* The second is not used in a result. */
    uint64_t res64;
    bool has_res64;
    int64_t shift; /* At that iteration, or -1. */
    int64_t type;  /* Of a PRP result. */
} Statement;

/* Fills in the residue of a PeerResidue that has the rest. Returns false if llcl has nothing like
 * it.
 */
bool peer_residue_place(PeerResidue *peer, Statement statement);

/* Whether it is no guess, or the reading that was settled on; and whether it may still be that. */
bool peer_residue_is_certain(const PeerResidue *peer);
bool peer_residue_is_possible(const PeerResidue *peer);

/* Sorts by exponent, kind and iteration. Where a log has an iteration twice, as after going back,
 * only the later line stays. */
void peer_residues_sort(PeerResidues *peers);

typedef struct {
    const PeerResidue *first, *end;
} PeerRange;

/* One test's, once they are sorted. */
PeerRange peer_residues_of(const PeerResidues *peers, uint32_t p, const JobKind *kind);
