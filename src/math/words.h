/* A number of p bits as `length` words of mixed size (Crandall and Fagin's irrational base).
 *
 * Word n starts at bit ceil(p n / length). Its phase, -p n mod length, says how far that was
 * rounded up; the word has an extra bit where the phase is below p mod length. */
#pragma once

#include "math/mersenne.h"

typedef struct {
    uint32_t p, length; /* length <= p < 32 * length */
} WordLayout;

uint32_t word_phase(WordLayout layout, uint64_t word);

/* The sum of the words travels packed: as pieces of so many bits, and after them a limb for each
 * piece with the signed carry that leaves it. */
#define PIECE_BITS 2048U

uint32_t packed_pieces(WordLayout layout);
mp_size_t packed_limbs(WordLayout layout);

/* Turns the packed form, which is in `limbs` from mpz_limbs_write(x), into a reduced x. */
void packed_finish(mpz_ptr x, mp_limb_t *limbs, WordLayout layout);
