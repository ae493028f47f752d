#include "engine/start_check.h"

/* Two, because an engine's way from one squaring into the next has kernels of its own. */
#define SQUARINGS 2
#define ADDEND (-2)

/* Residues take much memory, so the input is kept as its seed, and the answer as its remainders by
 * these primes. */
static const uint32_t moduli[] = {4294967291, 4294967279, 4294967231};

typedef struct {
    uint32_t p, seed;
    unsigned long remainders[G_N_ELEMENTS(moduli)];
} Sample;

static void compute(Background *background)
{
    Sample *sample = background_data(background);
    g_auto(Number) value;
    mpz_init(value);
    mersenne_random(value, sample->p, sample->seed);
    for (unsigned i = 0; i < SQUARINGS; i++)
        mersenne_square_add(value, ADDEND, 0, sample->p);
    for (size_t i = 0; i < G_N_ELEMENTS(moduli); i++)
        sample->remainders[i] = mpz_fdiv_ui(value, moduli[i]);
}

Background *start_check_prepare(uint32_t p)
{
    Sample *sample = g_new(Sample, 1);
    *sample = (Sample){.p = p, .seed = g_random_int()};
    return background_start("start check", compute, sample, g_free);
}

bool start_check_run(Background *prepared, Engine *engine, GError **error)
{
    const Sample *sample = background_wait(prepared);
    g_auto(Number) value;
    mpz_init(value);
    mersenne_random(value, sample->p, sample->seed);
    if (!engine_write(engine, 0, value, g_random_int() % sample->p, error) ||
        !engine_square(engine, 0, ADDEND, SQUARINGS, error) ||
        !engine_read(engine, 0, value, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(moduli); i++)
        if (mpz_fdiv_ui(value, moduli[i]) != sample->remainders[i])
            return fail(error, LLCL_ERROR_MISMATCH,
                        "the square of a random residue differs from GMP's");
    return true;
}
