#include "math/mersenne.h"

#include <string.h>

G_STATIC_ASSERT(GMP_NUMB_BITS == 64 && G_BYTE_ORDER == G_LITTLE_ENDIAN);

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

static uint64_t power_modulo(uint64_t base, uint32_t exponent, uint32_t modulus)
{
    uint64_t result = 1;
    for (; exponent; exponent /= 2, base = base * base % modulus)
        if (exponent % 2)
            result = result * base % modulus;
    return result;
}

uint32_t mersenne_shift_after(uint32_t shift, uint32_t squarings, uint32_t p)
{
    return (uint32_t)(shift * power_modulo(2, squarings, p) % p);
}

uint32_t mersenne_shift_before(uint32_t shift, uint32_t squarings, uint32_t p)
{
    return (uint32_t)(shift * power_modulo(p / 2 + 1, squarings, p) % p);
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

/* No composite below 4,759,123,141 is a strong probable prime to these bases (Jaeschke). */
bool is_prime(uint32_t n)
{
    static const uint32_t bases[] = {2, 7, 61};
    if (n < 64 || n % 2 == 0)
        return n >= 2 && least_factor(n) == n;
    const int twos = __builtin_ctz(n - 1);
    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++) {
        uint64_t x = power_modulo(bases[i], (n - 1) >> twos, n);
        bool passes = x == 1;
        for (int j = 0; j < twos && !passes; j++, x = x * x % n)
            passes = x == n - 1;
        if (!passes)
            return false;
    }
    return true;
}

/* M is 1 modulo 3, so adding it once or twice gives a multiple of 3. */
void mersenne_divide_by_3(mpz_ptr x, uint32_t p)
{
    g_auto(Number) modulus;
    mpz_init(modulus);
    mersenne_modulus(modulus, p);
    mpz_addmul_ui(x, modulus, mpz_cdiv_ui(x, 3));
    mpz_divexact_ui(x, x, 3);
}

size_t mersenne_bytes(uint32_t p)
{
    return ((size_t)p + 7) / 8;
}

void mersenne_export(GByteArray *bytes, mpz_srcptr x, uint32_t p)
{
    const size_t start = bytes->len, size = mersenne_bytes(p);
    const size_t used = MIN(size, mpz_size(x) * sizeof(mp_limb_t));
    g_byte_array_set_size(bytes, (guint)(start + size));
    memcpy(bytes->data + start, mpz_limbs_read(x), used);
    memset(bytes->data + start + used, 0, size - used);
}

bool mersenne_import(mpz_ptr x, const void *bytes, uint32_t p)
{
    const mp_size_t n_limbs = (mp_size_t)((mersenne_bytes(p) + 7) / 8);
    mp_limb_t *limbs = mpz_limbs_write(x, n_limbs);
    limbs[n_limbs - 1] = 0;
    memcpy(limbs, bytes, mersenne_bytes(p));
    mpz_limbs_finish(x, n_limbs);
    return mpz_sizeinbase(x, 2) <= p && mpz_scan0(x, 0) != p;
}
