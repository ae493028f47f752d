#include "driver/prp.h"

void prp_result_residue(mpz_ptr residue, const Checkpoint *final, const Checkpoint *before)
{
    /* Types 1 to 5 are 3 to the powers M - 1, (M - 1) / 2, M + 1, (M + 1) / 2 and M - 1. */
    const uint32_t type = final->task.residue_type;
    const bool is_halved = type == 2 || type == 4;
    mpz_set(residue, (is_halved ? before : final)->residue);
    for (int thirds = type == 3 || type == 4 ? 0 : is_halved ? 1 : 2; thirds > 0; thirds--)
        mersenne_divide_by_3(residue, final->p);
}

/* For M = F N with N prime, 3^N = 3 and so 3^(M + 1) = 3^(F + 1) modulo N. Multiplying the
 * difference by F turns that into a test modulo M. */
bool prp_is_probable_prime(mpz_srcptr last, uint32_t p, const char *factors, bool (*beat)(void))
{
    g_auto(Number) product;
    g_auto(Number) expected;
    mpz_init_set_ui(product, 1);
    mpz_init_set_ui(expected, 1);
    if (factors && !task_multiply_factors(product, factors, p, NULL))
        return false;
    for (size_t bit = mpz_sizeinbase(product, 2); bit-- > 0;) {
        mersenne_square_add(expected, 0, 0, p);
        mpz_mul_ui(expected, expected, mpz_tstbit(product, bit) ? PRP_BASE : 1);
        if (beat)
            beat();
    }
    mpz_mul_ui(expected, expected, PRP_BASE);
    mpz_sub(expected, expected, last);
    mpz_mul(expected, expected, product);
    mersenne_reduce(expected, p);
    return mpz_sgn(expected) == 0;
}
