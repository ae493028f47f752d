#include "driver/ll.h"

Checkpoint *ll_start(uint32_t p, uint32_t shift)
{
    Checkpoint *state = checkpoint_new(&(Checkpoint){.p = p, .shift = shift});
    /* The theorem needs an odd p. M2 = 3 is prime, so its test of no iterations starts at zero. */
    mpz_set_ui(state->residue, p == 2 ? 0 : 4);
    return state;
}

bool ll_check_stuck(const Checkpoint *state, GError **error)
{
    if (!is_prime(state->p))
        return true;
    /* The device waits for this. In a value near 0 or M, the middle bits are all alike. */
    const mp_limb_t middle = mpz_getlimbn(state->residue, 1);
    if (state->p > 192 && middle != 0 && middle != ~(mp_limb_t)0)
        return true;
    g_auto(Number) value;
    mpz_init(value);
    mpz_add_ui(value, state->residue, 2);
    mersenne_reduce(value, state->p);
    const long small = mpz_cmp_ui(value, 4) <= 0 ? mpz_get_si(value) - 2 : 1;
    if (small == 1 || (small == 0 && state->iteration == checkpoint_total(state)))
        return true;
    return fail(error, LLCL_ERROR_STUCK, "the residue became %ld", small);
}

bool ll_confirm_prime(const Checkpoint *tail, GError **error)
{
    const uint32_t p = tail->p;
    g_auto(Number) value;
    g_auto(Number) root;
    mpz_init_set(value, tail->residue);
    mpz_init(root);
    for (uint32_t i = tail->iteration + 1; i < checkpoint_total(tail); i++)
        mersenne_square_add(value, LL_ADDEND, 0, p);

    mpz_setbit(root, (p + 1) / 2);
    bool is_root = mpz_cmp(value, root) == 0;
    mpz_neg(root, root);
    mersenne_reduce(root, p);
    is_root |= mpz_cmp(value, root) == 0;
    mersenne_square_add(value, LL_ADDEND, 0, p);
    return (is_root && mpz_sgn(value) == 0) ||
           fail(error, LLCL_ERROR_STUCK, "the residue became 0, but not when GMP redid the end");
}

/* s(i + 1) - 2 = (s(i) - 2) s(i - 1)^2, so the symbol of s(i) - 2 is always that of s(1) - 2 = 12,
 * which over M is -1. Only a factor of M that divides some s(k) makes it 0, from k + 2 on; over the
 * rest of M the rule still holds. */
static bool has_symbol_of_twelve(mpz_srcptr value, mpz_ptr modulus, mpz_ptr factor)
{
    const int symbol = mpz_jacobi(value, modulus);
    if (symbol != 0 || mpz_sgn(value) == 0)
        return symbol == -1;
    mpz_gcd(factor, value, modulus);
    mpz_divexact(modulus, modulus, factor);
    return mpz_jacobi(value, modulus) == mpz_ui_kronecker(12, modulus);
}

/* s(i) + 2 is a square. A damaged state where it is not may pass the first test, while all that
 * follow from it fail. */
bool ll_check_jacobi(const Checkpoint *state, mpz_ptr factor)
{
    mpz_set_ui(factor, 1);
    if (state->iteration == 0 || !is_prime(state->p))
        return true;
    g_auto(Number) modulus;
    g_auto(Number) value;
    mpz_inits(modulus, value, NULL);
    mersenne_modulus(modulus, state->p);
    mpz_sub_ui(value, state->residue, 2);
    if (!has_symbol_of_twelve(value, modulus, factor))
        return false;
    mpz_add_ui(value, state->residue, 2);
    return state->iteration == checkpoint_total(state) || mpz_jacobi(value, modulus) >= 0;
}
