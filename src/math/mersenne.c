#include "math/mersenne.h"

G_STATIC_ASSERT(GMP_NUMB_BITS == 64);

void mersenne_modulus(mpz_ptr modulus, uint32_t p)
{
    mpz_set_ui(modulus, 0);
    mpz_setbit(modulus, p);
    mpz_sub_ui(modulus, modulus, 1);
}

void mersenne_reduce(mpz_ptr x, uint32_t p)
{
    g_auto(Number) high;
    mpz_init(high);
    /* 2^p is 1, so the top folds onto the bottom at any multiple of p. */
    while (mpz_sgn(x) < 0 || mpz_sizeinbase(x, 2) > p) {
        const mp_bitcnt_t cut = MAX(mpz_sizeinbase(x, 2) / p / 2, 1) * p;
        mpz_fdiv_q_2exp(high, x, cut);
        mpz_fdiv_r_2exp(x, x, cut);
        mpz_add(x, x, high);
    }
    if (mpz_scan0(x, 0) == p)
        mpz_set_ui(x, 0);
}

void mersenne_rotate(mpz_ptr result, mpz_srcptr x, uint32_t bits, uint32_t p)
{
    g_auto(Number) wrapped;
    mpz_init(wrapped);
    mpz_tdiv_q_2exp(wrapped, x, p - bits);
    mpz_tdiv_r_2exp(result, x, p - bits);
    mpz_mul_2exp(result, result, bits);
    mpz_add(result, result, wrapped);
}

void mersenne_square_add(mpz_ptr x, int addend, uint32_t bit, uint32_t p)
{
    g_auto(Number) term;
    g_auto(Number) square;
    mpz_init_set_si(term, addend);
    mpz_init(square);
    mpz_mul_2exp(term, term, bit);
    mpz_mul(square, x, x);
    mpz_add(x, square, term);
    mersenne_reduce(x, p);
}

void mersenne_random(mpz_ptr x, uint32_t p, uint64_t seed)
{
    gmp_randstate_t random;
    gmp_randinit_default(random);
    gmp_randseed_ui(random, seed);
    mpz_urandomb(x, random, p);
    gmp_randclear(random);
    mersenne_reduce(x, p);
}

uint32_t mersenne_shift_after(uint32_t shift, uint32_t squarings, uint32_t p)
{
    uint64_t result = shift;
    for (uint64_t power = 2; squarings; squarings /= 2, power = power * power % p)
        if (squarings % 2)
            result = result * power % p;
    return (uint32_t)result;
}

uint64_t mersenne_res64(mpz_srcptr x)
{
    return mpz_getlimbn(x, 0);
}

uint32_t least_factor(uint32_t n)
{
    for (uint64_t factor = 2; factor * factor <= n; factor++)
        if (n % factor == 0)
            return (uint32_t)factor;
    return n;
}
