#include "math/words.h"

uint32_t word_phase(WordLayout layout, uint64_t word)
{
    return (uint32_t)((layout.length - layout.p % layout.length) * word % layout.length);
}

/* Yields the size of each word in turn, without dividing. */
typedef struct {
    uint32_t small, extra, length, phase;
} Sizes;

static Sizes sizes_start(WordLayout layout)
{
    return (Sizes){layout.p / layout.length, layout.p % layout.length, layout.length, 0};
}

static uint32_t sizes_next(Sizes *sizes)
{
    const uint32_t big = sizes->phase < sizes->extra;
    sizes->phase += (-big & sizes->length) - sizes->extra;
    return sizes->small + big;
}

void words_to_number(mpz_ptr x, WordLayout layout, const int32_t *words)
{
    const mp_size_t n_limbs = layout.p / 64 + 1;
    mp_limb_t *limb = mpz_limbs_write(x, n_limbs);
    Sizes sizes = sizes_start(layout);
    uint64_t pending = 0;
    uint32_t filled = 0;
    int64_t carry = 0;
    for (uint32_t n = 0; n < layout.length; n++) {
        const uint32_t bits = sizes_next(&sizes);
        carry += words[n];
        const uint64_t digit = (uint64_t)carry & (((uint64_t)1 << bits) - 1);
        carry >>= bits;
        pending |= digit << filled;
        filled += bits;
        if (filled >= 64) {
            *limb++ = pending;
            filled -= 64;
            pending = digit >> (bits - filled);
        }
    }
    *limb = pending;
    mpz_limbs_finish(x, n_limbs);
    if (carry < 0)
        mpz_sub_ui(x, x, (uint64_t)-carry);
    else
        mpz_add_ui(x, x, (uint64_t)carry);
    mersenne_reduce(x, layout.p);
}
