/* A number of p bits as `length` words of mixed size (Crandall and Fagin's irrational base).
 *
 * Word n starts at bit ceil(p n / length). Its phase, -p n mod length, says how far that was
 * rounded up; the word has an extra bit where the phase is below p mod length. */
#pragma once

#include "math/mersenne.h"

typedef struct {
    uint32_t p, length; /* length <= p < 31 * length */
} WordLayout;

uint32_t word_phase(WordLayout layout, uint64_t word);

/* x = the reduced sum of the words, which may have any values. */
void words_to_number(mpz_ptr x, WordLayout layout, const int32_t *words);
