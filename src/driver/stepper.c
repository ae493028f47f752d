#include "driver/stepper.h"

#include "driver/ll.h"

/* Up to here, GMP's whole test takes about a second. */
#define MAX_AUTO_VALIDATED_EXPONENT 40000

static bool wants_validation(const TestOptions *options)
{
    return options->validation == VALIDATE_ALWAYS ||
           (options->validation == VALIDATE_AUTO && options->p <= MAX_AUTO_VALIDATED_EXPONENT);
}

/* The validator runs unshifted, so it checks the handling of the shift as well. */
static bool open_validator(Stepper *stepper, const Checkpoint *from, GError **error)
{
    stepper->validator = engine_new(&(Plan){.engine = ENGINE_GMP, .p = from->p}, 1, NULL, error);
    return stepper->validator && engine_write(stepper->validator, 0, from->residue, 0, error);
}

bool stepper_open(Stepper *stepper, const Plan *plan, const Checkpoint *from, GError **error)
{
    const bool on_device = plan->engine != ENGINE_GMP;
    stepper->length = plan->length;
    stepper->iteration = from->iteration;
    stepper->roundoff = 0;
    if (on_device && !stepper->start_check)
        stepper->start_check = start_check_new(plan->p);
    stepper->engine = engine_new(plan, 1, stepper->options->hardware.cache_dir, error);
    if (!stepper->engine)
        return false;

    const bool checked =
        !on_device || start_check_run(stepper->start_check, stepper->engine, error);
    stepper->roundoff = engine_take_roundoff(stepper->engine);
    return checked && engine_write(stepper->engine, 0, from->residue, from->shift, error) &&
           (!on_device || !wants_validation(stepper->options) ||
            open_validator(stepper, from, error));
}

bool stepper_run(Stepper *stepper, uint32_t count, GError **error)
{
    stepper->iteration += count;
    const bool done = engine_square(stepper->engine, 0, LL_ADDEND, count, error);
    stepper->roundoff = engine_take_roundoff(stepper->engine);
    return done &&
           (!stepper->validator || engine_square(stepper->validator, 0, LL_ADDEND, count, error));
}

static bool validate(const Stepper *stepper, const Checkpoint *state, GError **error)
{
    g_auto(Number) expected;
    mpz_init(expected);
    return engine_read(stepper->validator, 0, expected, error) &&
           (mpz_cmp(expected, state->residue) == 0 ||
            fail(error, LLCL_ERROR_MISMATCH, "the residue differs from GMP's"));
}

Checkpoint *stepper_read(Stepper *stepper, const Checkpoint *last, GError **error)
{
    g_autoptr(Checkpoint) state = checkpoint_new(last);
    state->iteration = stepper->iteration;
    state->shift = engine_shift(stepper->engine, 0);
    state->length = stepper->length;
    state->jacobi_passed = false;
    const bool sound = engine_read(stepper->engine, 0, state->residue, error) &&
                       (!stepper->validator || validate(stepper, state, error)) &&
                       ll_check_stuck(state, error) &&
                       (mpz_sgn(state->residue) != 0 || ll_confirm_prime(last, error));
    return sound ? g_steal_pointer(&state) : NULL;
}

void stepper_close(Stepper *stepper)
{
    g_clear_pointer(&stepper->engine, engine_free);
    g_clear_pointer(&stepper->validator, engine_free);
}

void stepper_clear(Stepper *stepper)
{
    stepper_close(stepper);
    g_clear_pointer(&stepper->start_check, start_check_free);
}
