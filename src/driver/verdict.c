/* For M = F N with N prime, 3^N = 3 and so 3^(M + 1) = 3^(F + 1) modulo N. Multiplying the
 * difference by F turns that into a test modulo M. */
#include "driver/verdict.h"

#include "driver/prp.h"

struct Verdict {
    uint32_t p;
    mpz_t product, power; /* F and 3^(F + 1). */
    bool has_product;
    GThread *thread;         /* Computes the power, and is NULL once joined. */
    gint is_ready, is_freed; /* Atomic. */
};

static void *compute(void *data)
{
    Verdict *verdict = data;
    for (size_t bit = mpz_sizeinbase(verdict->product, 2);
         bit-- > 0 && !g_atomic_int_get(&verdict->is_freed);) {
        mersenne_square_add(verdict->power, 0, 0, verdict->p);
        mpz_mul_ui(verdict->power, verdict->power,
                   mpz_tstbit(verdict->product, bit) ? PRP_BASE : 1);
    }
    mpz_mul_ui(verdict->power, verdict->power, PRP_BASE);
    g_atomic_int_set(&verdict->is_ready, true);
    return NULL;
}

Verdict *verdict_new(uint32_t p, const char *factors)
{
    Verdict *verdict = g_new0(Verdict, 1);
    verdict->p = p;
    mpz_init_set_ui(verdict->product, 1);
    mpz_init_set_ui(verdict->power, 1);
    verdict->has_product = !factors || task_multiply_factors(verdict->product, factors, p, NULL);
    verdict->thread = g_thread_new("verdict", compute, verdict);
    return verdict;
}

static void join(Verdict *verdict)
{
    if (verdict->thread)
        g_thread_join(g_steal_pointer(&verdict->thread));
}

void verdict_free(Verdict *verdict)
{
    g_atomic_int_set(&verdict->is_freed, true);
    join(verdict);
    mpz_clears(verdict->product, verdict->power, NULL);
    g_free(verdict);
}

bool verdict_is_ready(Verdict *verdict)
{
    return g_atomic_int_get(&verdict->is_ready);
}

bool verdict_is_probable_prime(Verdict *verdict, mpz_srcptr last)
{
    join(verdict);
    g_auto(Number) difference;
    mpz_init(difference);
    mpz_sub(difference, verdict->power, last);
    mpz_mul(difference, difference, verdict->product);
    mersenne_reduce(difference, verdict->p);
    return verdict->has_product && mpz_sgn(difference) == 0;
}
