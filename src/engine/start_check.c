#include "engine/start_check.h"

/* Two, because an engine's way from one squaring into the next has kernels of its own. */
#define SQUARINGS 2
#define ADDEND (-2)

typedef struct {
    uint32_t p;
    mpz_t input, expected;
} Sample;

static void free_sample(void *data)
{
    Sample *sample = data;
    mpz_clears(sample->input, sample->expected, NULL);
    g_free(sample);
}

static void compute(Background *background)
{
    Sample *sample = background_data(background);
    mersenne_random(sample->input, sample->p, g_random_int());
    mpz_set(sample->expected, sample->input);
    for (unsigned i = 0; i < SQUARINGS; i++)
        mersenne_square_add(sample->expected, ADDEND, 0, sample->p);
}

Background *start_check_prepare(uint32_t p)
{
    Sample *sample = g_new(Sample, 1);
    sample->p = p;
    mpz_inits(sample->input, sample->expected, NULL);
    return background_start("start check", compute, sample, free_sample);
}

bool start_check_run(Background *prepared, Engine *engine, GError **error)
{
    const Sample *sample = background_wait(prepared);
    g_auto(Number) result;
    mpz_init(result);
    return engine_write(engine, 0, sample->input, g_random_int() % sample->p, error) &&
           engine_square(engine, 0, ADDEND, SQUARINGS, error) &&
           engine_read(engine, 0, result, error) &&
           (mpz_cmp(result, sample->expected) == 0 ||
            fail(error, LLCL_ERROR_MISMATCH, "the square of a random residue differs from GMP's"));
}
