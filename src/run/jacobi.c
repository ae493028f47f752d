#include "run/jacobi.h"

static void free_check(void *data)
{
    JacobiCheck *check = data;
    checkpoint_unref(check->state);
    mpz_clear(check->factor);
    g_free(check);
}

static void run_check(Background *background)
{
    JacobiCheck *check = background_data(background);
    check->passed = check->state->task.kind->passes_jacobi(check->state, check->factor);
}

Background *jacobi_start(Checkpoint *state)
{
    JacobiCheck *check = g_new0(JacobiCheck, 1);
    check->state = checkpoint_ref(state);
    mpz_init(check->factor);
    return background_start("jacobi", run_check, check, free_check);
}
