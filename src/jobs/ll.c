#include "jobs/ll.h"

#include "jobs/squaring.h"
#include "jobs/verdict.h"

#include <math.h>

/* The iterations that GMP redoes before a zero counts as a prime. */
#define TAIL 32

static bool parse(Fields *fields, Job *job, GError **error)
{
    const bool has_four = fields_start_as_mersenne(fields);
    if (!(has_four ? fields_parse_number(fields, job, error) &&
                         fields_check_small(fields, 4, MAX_FIELDS, error)
                   : fields_parse_exponent(fields, job, error)))
        return false;
    return (fields->count <= (has_four ? 8 : 5) && !job->task.factors) ||
           fail(error, LLCL_ERROR_USAGE, "it has too many fields for a Lucas-Lehmer test");
}

static char *format(const Job *job)
{
    return g_strdup_printf("%u", job->p);
}

static uint32_t iterations(const Task *task G_GNUC_UNUSED, uint32_t p)
{
    return p - 2;
}

/* The theorem needs an odd p. M2 = 3 is prime, so its test of no iterations starts at zero. */
static unsigned start_value(uint32_t p)
{
    return p == 2 ? 0 : 4;
}

static bool start(Checkpoint *state, const char *dir G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    mpz_set_ui(state->residue, start_value(state->p));
    return true;
}

static bool is_start(const Checkpoint *state)
{
    return mpz_cmp_ui(state->residue, start_value(state->p)) == 0;
}

/* Fails on 2 and -1, which repeat for ever, and on -2 and an early 0, which lead to 2. Lost data
 * ends up there. */
static bool check_stuck(const Checkpoint *state, GError **error)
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

static bool is_possible(const Checkpoint *state)
{
    return check_stuck(state, NULL);
}

/* Redoes the test from `tail` with GMP, and checks that it passes through a root of 2 to zero. */
static bool confirm_prime(const Checkpoint *tail, GError **error)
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

/* Half of all damaged sequences fail this from then on. It takes seconds to minutes for a large p.
 * s(i) + 2 is a square; a damaged state where it is not may pass the first test, while all that
 * follow from it fail. */
static bool passes_jacobi(const Checkpoint *state, mpz_ptr factor)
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

static bool check_import(Checkpoint *state, GError **error)
{
    g_auto(Number) factor;
    mpz_init(factor);
    state->jacobi_passed = passes_jacobi(state, factor);
    return state->jacobi_passed || fail(error, LLCL_ERROR_DAMAGED,
                                        "its residue fails the Jacobi check, so that test has gone "
                                        "wrong; try an older checkpoint");
}

static bool load(Squarer *squarer, const Checkpoint *from, GError **error)
{
    return engine_write(squarer->batched.engine, 0, from->residue, from->shift, error);
}

static bool advance(Squarer *squarer, uint32_t count, Forecast forecast G_GNUC_UNUSED,
                    GError **error)
{
    return engine_square(squarer->batched.engine, 0, LL_ADDEND, count, error);
}

static bool check(Squarer *squarer G_GNUC_UNUSED, const Checkpoint *state, const Checkpoint *last,
                  GError **error)
{
    return check_stuck(state, error) &&
           (mpz_sgn(state->residue) != 0 || confirm_prime(last, error));
}

static json_t *conclude(Ending ending)
{
    Checkpoint *final = ending.final;
    final->result.is_prime = mpz_sgn(final->residue) == 0;
    final->result.res64 = mersenne_res64(final->residue);
    return verdict_keys(final);
}

static Summary summarise(const Checkpoint *final)
{
    const uint32_t digits = (uint32_t)(final->p * log10l(2)) + 1;
    g_autofree char *news =
        g_strdup_printf("is prime! It has %u digit%s.", digits, digits > 1 ? "s" : "");
    return verdict_summarise(final, news, "");
}

static const Squaring squaring = {1, LL_ADDEND, load, advance, check, NULL};

const JobKind ll_kind = {.name = "LL",
                         .worktype = "LL",
                         .prefix = "ll",
                         .label = "",
                         .option = "",
                         .prime_name = "prime",
                         .keywords = {"Test", "DoubleCheck", "AdvancedTest"},
                         .squaring = &squaring,
                         .tail = TAIL,
                         .parse = parse,
                         .format = format,
                         .iterations = iterations,
                         .start = start,
                         .is_start = is_start,
                         .is_possible = is_possible,
                         .check_import = check_import,
                         .passes_jacobi = passes_jacobi,
                         .conclude = conclude,
                         .summarise = summarise};
