#include "driver/start_check.h"

#include "driver/ll.h"

/* Two, because an engine's way from one squaring into the next has kernels of its own. */
#define SQUARINGS 2

struct StartCheck {
    uint32_t p;
    mpz_t input, expected;
    GThread *thread; /* Computes both, and is NULL once joined. */
};

static void *compute(void *data)
{
    StartCheck *check = data;
    mersenne_random(check->input, check->p, g_random_int());
    mpz_set(check->expected, check->input);
    for (unsigned i = 0; i < SQUARINGS; i++)
        mersenne_square_add(check->expected, LL_ADDEND, 0, check->p);
    return NULL;
}

StartCheck *start_check_new(uint32_t p)
{
    StartCheck *check = g_new(StartCheck, 1);
    check->p = p;
    mpz_inits(check->input, check->expected, NULL);
    check->thread = g_thread_new("start check", compute, check);
    return check;
}

static void join(StartCheck *check)
{
    if (check->thread)
        g_thread_join(g_steal_pointer(&check->thread));
}

void start_check_free(StartCheck *check)
{
    join(check);
    mpz_clears(check->input, check->expected, NULL);
    g_free(check);
}

bool start_check_run(StartCheck *check, Engine *engine, GError **error)
{
    join(check);
    g_auto(Number) result;
    mpz_init(result);
    return engine_write(engine, 0, check->input, g_random_int() % check->p, error) &&
           engine_square(engine, 0, LL_ADDEND, SQUARINGS, error) &&
           engine_read(engine, 0, result, error) &&
           (mpz_cmp(result, check->expected) == 0 ||
            fail(error, LLCL_ERROR_MISMATCH, "the square of a random residue differs from GMP's"));
}
