/* Device-free arithmetic against its definitions, on random inputs. */
#include "math/words.h"
#include "support.h"

#define ROUNDS 300

static void test_reduce_and_rotate(void)
{
    g_auto(Number) x;
    g_auto(Number) expected;
    g_auto(Number) modulus;
    mpz_inits(x, expected, modulus, NULL);
    for (unsigned round = 0; round < ROUNDS; round++) {
        const uint32_t p = 2 + support_random(700), bits = support_random(p + 1);
        mersenne_modulus(modulus, p);
        mersenne_random(x, 2 + support_random(5 * p), round);
        if (round % 3 == 0)
            mpz_mul(x, x, modulus);
        if (round % 2)
            mpz_neg(x, x);
        mpz_mod(expected, x, modulus);
        mersenne_reduce(x, p);
        assert_numbers_equal(x, expected);

        mpz_mul_2exp(expected, x, bits);
        mpz_mod(expected, expected, modulus);
        mersenne_rotate(x, x, bits, p);
        assert_numbers_equal(x, expected);
    }
}

static void test_shift(void)
{
    g_assert_cmpuint(mersenne_shift_after(1234, 5000, 10007), ==, 2656);
    g_assert_cmpuint(mersenne_shift_after(1234, 10005, 10007), ==, 617);
    g_assert_cmpuint(mersenne_shift_before(617, 10005, 10007), ==, 1234);
    g_assert_cmpuint(mersenne_shift_before(mersenne_shift_after(5, 99, 77777), 99, 77777), ==, 5);
    g_assert_cmpuint(mersenne_shift_after(1199999992, 1, 1199999993), ==, 1199999991);
}

static void test_least_factor(void)
{
    for (uint32_t n = 2; n < 3000; n++) {
        uint32_t factor = 2;
        while (n % factor)
            factor++;
        g_assert_cmpuint(least_factor(n), ==, factor);
    }
    g_assert_cmpuint(least_factor(65521U * 65521), ==, 65521);
    g_assert_cmpuint(least_factor(4294967291U), ==, 4294967291U);
}

/* Long runs of zeros and ones let carries cross whole pieces. */
static void test_packed(void)
{
    gmp_randstate_t random;
    gmp_randinit_default(random);
    gmp_randseed_ui(random, support_random(UINT32_MAX));
    g_auto(Number) x;
    g_auto(Number) sum;
    g_auto(Number) term;
    mpz_inits(x, sum, term, NULL);
    for (unsigned round = 0; round < ROUNDS; round++) {
        const WordLayout layout = {round % 4 ? PIECE_BITS + support_random(9000) : 3 * PIECE_BITS,
                                   1024};
        const uint32_t pieces = packed_pieces(layout);
        const mp_size_t count = packed_limbs(layout);
        mpz_rrandomb(sum, random, (mp_bitcnt_t)pieces * PIECE_BITS);
        mp_limb_t *limbs = mpz_limbs_write(x, count);
        mpn_copyi(limbs, mpz_limbs_read(sum), count - pieces);
        for (uint32_t i = 0; i < pieces; i++) {
            const long carry = (int32_t)support_random(UINT32_MAX);
            limbs[count - pieces + i] = (mp_limb_t)carry;
            mpz_set_si(term, carry);
            mpz_mul_2exp(term, term, (i + 1UL) * PIECE_BITS);
            mpz_add(sum, sum, term);
        }
        packed_finish(x, limbs, layout);
        mersenne_reduce(sum, layout.p);
        assert_numbers_equal(x, sum);
    }
    gmp_randclear(random);
}

static void test_primes(void)
{
    for (uint32_t i = 0; i < 20000; i++) {
        const uint32_t n = i < 10000 ? i : support_random(UINT32_MAX) >> support_random(12);
        g_assert_true(is_prime(n) == (n >= 2 && least_factor(n) == n));
    }
    /* A strong probable prime to the bases 2, 3, 5 and 7. */
    g_assert_false(is_prime(3215031751U));
}

int main(int argc, char **argv)
{
    support_init(&argc, &argv);
    g_test_add_func("/math/reduce-and-rotate", test_reduce_and_rotate);
    g_test_add_func("/math/shift", test_shift);
    g_test_add_func("/math/least-factor", test_least_factor);
    g_test_add_func("/math/packed", test_packed);
    g_test_add_func("/math/primes", test_primes);
    return g_test_run();
}
