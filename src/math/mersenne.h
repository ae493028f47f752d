/* Plain arithmetic modulo M = 2^p - 1. A reduced value lies in [0, M). */
#pragma once

#include <glib.h>
#include <gmp.h>
#include <stdbool.h>
#include <stdint.h>

/* `g_auto(Number) x; mpz_init(x);` is cleared when its scope ends. */
typedef mpz_t Number;
static inline void number_clear(Number *number)
{
    mpz_clear(*number);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Number, number_clear)

void mersenne_modulus(mpz_ptr modulus, uint32_t p);

/* Reduces any integer. */
void mersenne_reduce(mpz_ptr x, uint32_t p);

/* result = x * 2^bits, for a reduced x and bits <= p. The two may be the same. */
void mersenne_rotate(mpz_ptr result, mpz_srcptr x, uint32_t bits, uint32_t p);

/* x = x^2 + addend * 2^bit */
void mersenne_square_add(mpz_ptr x, int addend, uint32_t bit, uint32_t p);

/* A reduced value that depends only on the seed. */
void mersenne_random(mpz_ptr x, uint32_t p, uint64_t seed);

/* shift * 2^squarings mod p: where a shift is after so many squarings. */
uint32_t mersenne_shift_after(uint32_t shift, uint32_t squarings, uint32_t p);

/* Where it was so many squarings before, for an odd p. */
uint32_t mersenne_shift_before(uint32_t shift, uint32_t squarings, uint32_t p);

uint64_t mersenne_res64(mpz_srcptr x);

/* The least prime factor of n >= 2. */
uint32_t least_factor(uint32_t n);

/* Exact, and much faster than least_factor. */
bool is_prime(uint32_t n);

/* x = x / 3, for a reduced x and an odd p. */
void mersenne_divide_by_3(mpz_ptr x, uint32_t p);

/* In files a residue is this many bytes, the least significant first. */
size_t mersenne_bytes(uint32_t p);
void mersenne_export(GByteArray *bytes, mpz_srcptr x, uint32_t p);

/* Returns whether the value is reduced. */
bool mersenne_import(mpz_ptr x, const void *bytes, uint32_t p);
