#include "math/words.h"

#define PIECE_LIMBS (PIECE_BITS / GMP_NUMB_BITS)

uint32_t word_phase(WordLayout layout, uint64_t word)
{
    return (uint32_t)((layout.length - layout.p % layout.length) * word % layout.length);
}

uint32_t packed_pieces(WordLayout layout)
{
    return (layout.p - 1) / PIECE_BITS + 1;
}

mp_size_t packed_limbs(WordLayout layout)
{
    return (mp_size_t)packed_pieces(layout) * (PIECE_LIMBS + 1);
}

void packed_finish(mpz_ptr x, mp_limb_t *limbs, WordLayout layout)
{
    const uint32_t pieces = packed_pieces(layout);
    const mp_size_t size = (mp_size_t)pieces * PIECE_LIMBS;
    int64_t carry = 0;
    for (size_t i = 0; i < pieces; i++) {
        mp_limb_t *piece = limbs + i * PIECE_LIMBS;
        carry = carry < 0 ? -(int64_t)mpn_sub_1(piece, piece, PIECE_LIMBS, (mp_limb_t)-carry)
                          : (int64_t)mpn_add_1(piece, piece, PIECE_LIMBS, (mp_limb_t)carry);
        carry += (int64_t)limbs[(size_t)size + i];
    }
    mpz_limbs_finish(x, size);
    g_auto(Number) wrapped;
    mpz_init_set_si(wrapped, carry);
    mpz_mul_2exp(wrapped, wrapped, pieces * PIECE_BITS - layout.p);
    mpz_add(x, x, wrapped);
    mersenne_reduce(x, layout.p);
}
