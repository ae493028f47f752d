/* For M = F N with N prime, 3^N = 3 and so 3^(M + 1) = 3^(F + 1) modulo N. Multiplying the
 * difference by F turns that into a test modulo M. */
#include "jobs/probable_prime.h"

#include "jobs/task.h"

typedef struct {
    uint32_t p;
    mpz_t product, power; /* F and 3^(F + 1). */
    bool has_product;
} Target;

static void free_target(void *data)
{
    Target *target = data;
    mpz_clears(target->product, target->power, NULL);
    g_free(target);
}

static void compute(Background *background)
{
    Target *target = background_data(background);
    for (size_t bit = mpz_sizeinbase(target->product, 2);
         bit-- > 0 && !background_is_dropped(background);) {
        mersenne_square_add(target->power, 0, 0, target->p);
        mpz_mul_ui(target->power, target->power, mpz_tstbit(target->product, bit) ? PRP_BASE : 1);
    }
    mpz_mul_ui(target->power, target->power, PRP_BASE);
}

Background *probable_prime_prepare(uint32_t p, const char *factors)
{
    Target *target = g_new0(Target, 1);
    target->p = p;
    mpz_init_set_ui(target->product, 1);
    mpz_init_set_ui(target->power, 1);
    target->has_product = !factors || task_multiply_factors(target->product, factors, p, NULL);
    return background_start("known factors", compute, target, free_target);
}

bool probable_prime_holds(Background *prepared, mpz_srcptr last)
{
    const Target *target = background_wait(prepared);
    g_auto(Number) difference;
    mpz_init(difference);
    mpz_sub(difference, target->power, last);
    mpz_mul(difference, difference, target->product);
    mersenne_reduce(difference, target->p);
    return target->has_product && mpz_sgn(difference) == 0;
}
