#include "driver/stepper.h"

#include "driver/ll.h"
#include "driver/proof.h"

/* Up to here, GMP's whole test takes about a second. */
#define MAX_AUTO_VALIDATED_EXPONENT 40000

static bool wants_validation(const TestOptions *options)
{
    return options->validation == USE_ALWAYS ||
           (options->validation == USE_AUTO && options->p <= MAX_AUTO_VALIDATED_EXPONENT);
}

static bool is_ll(const Stepper *stepper)
{
    return stepper->options->task.kind == TEST_LL;
}

unsigned stepper_registers(TestKind kind, bool has_proof)
{
    return kind == TEST_LL ? 1 : MAX(GERBICZ_REGISTERS, has_proof ? PROOF_LEAST_REGISTERS : 0);
}

/* The validator runs unshifted, so it checks the handling of the shift as well. */
static bool open_validator(Stepper *stepper, const Checkpoint *from, GError **error)
{
    stepper->validator = engine_new(&(Plan){.engine = ENGINE_GMP, .p = from->p}, 1, NULL, error);
    return stepper->validator &&
           engine_write(stepper->validator, 0,
                        from->ahead.iteration ? from->ahead.residue : from->residue, 0, error);
}

bool stepper_open(Stepper *stepper, const Plan *plan, const Checkpoint *from, GError **error)
{
    const TestOptions *options = stepper->options;
    const bool on_device = plan->engine != ENGINE_GMP;
    stepper->length = plan->length;
    stepper->iteration = checkpoint_reach(from);
    stepper->roundoff = 0;
    stepper->gerbicz = (Gerbicz){0};
    stepper->calculator.pace = pace_new(options->polite);
    if (on_device && !stepper->start_check)
        stepper->start_check = start_check_new(plan->p);
    Engine *engine = stepper->calculator.engine =
        engine_new(plan, stepper_registers(options->task.kind, stepper->has_proof),
                   options->hardware.cache_dir, error);
    if (!engine)
        return false;

    /* An engine's first multiplication builds kernels, which must not count as time spent
     * iterating. */
    const bool checked = !on_device || (start_check_run(stepper->start_check, engine, error) &&
                                        (is_ll(stepper) || engine_multiply(engine, 1, 1, error)));
    stepper->roundoff = engine_take_roundoff(engine);
    return checked &&
           (from->ahead.iteration ? gerbicz_take_up(&stepper->gerbicz, engine, from, error)
                                  : engine_write(engine, 0, from->residue, from->shift, error)) &&
           (!on_device || !wants_validation(options) || open_validator(stepper, from, error));
}

bool stepper_run(Stepper *stepper, uint32_t count, uint32_t block, GError **error)
{
    Engine *engine = stepper->calculator.engine;
    const int addend = is_ll(stepper) ? LL_ADDEND : 0;
    stepper->iteration += count;
    const bool done = is_ll(stepper) ? engine_square(engine, 0, addend, count, error)
                                     : gerbicz_run(&stepper->gerbicz, engine, count, block, error);
    stepper->roundoff = engine_take_roundoff(engine);
    return done &&
           (!stepper->validator || engine_square(stepper->validator, 0, addend, count, error));
}

static bool validate(const Stepper *stepper, const Checkpoint *state, GError **error)
{
    g_auto(Number) expected;
    mpz_init(expected);
    return engine_read(stepper->validator, 0, expected, error) &&
           (mpz_cmp(expected, state->residue) == 0 ||
            fail(error, LLCL_ERROR_MISMATCH, "the residue differs from GMP's"));
}

Checkpoint *stepper_glance(Stepper *stepper, const Checkpoint *last, GError **error)
{
    Engine *engine = stepper->calculator.engine;
    g_autoptr(Checkpoint) state = checkpoint_new(last);
    state->iteration = stepper->iteration;
    state->shift = engine_shift(engine, 0);
    state->length = stepper->length;
    state->jacobi_passed = false;
    if (!engine_read(engine, 0, state->residue, error))
        return NULL;
    checkpoint_take_sum(state);
    return g_steal_pointer(&state);
}

static bool check(Stepper *stepper, const Checkpoint *state, const Checkpoint *last, GError **error)
{
    if (is_ll(stepper))
        return ll_check_stuck(state, error) &&
               (mpz_sgn(state->residue) != 0 || ll_confirm_prime(last, error));
    const bool passed = gerbicz_check(&stepper->gerbicz, &stepper->calculator, last->residue,
                                      state->residue, error);
    stepper->roundoff = engine_take_roundoff(stepper->calculator.engine);
    return passed;
}

Checkpoint *stepper_read(Stepper *stepper, const Checkpoint *last, GError **error)
{
    g_autoptr(Checkpoint) state = stepper_glance(stepper, last, error);
    const bool sound = state && (!stepper->validator || validate(stepper, state, error)) &&
                       check(stepper, state, last, error);
    return sound ? g_steal_pointer(&state) : NULL;
}

Checkpoint *stepper_put_away(Stepper *stepper, const Checkpoint *last, GError **error)
{
    if (is_ll(stepper))
        return stepper_read(stepper, last, error);
    g_autoptr(Checkpoint) state = checkpoint_copy(last);
    state->ahead.iteration = stepper->iteration;
    return gerbicz_put_away(&stepper->gerbicz, stepper->calculator.engine, &state->ahead, error)
               ? g_steal_pointer(&state)
               : NULL;
}

void stepper_close(Stepper *stepper)
{
    g_clear_pointer(&stepper->calculator.engine, engine_free);
    g_clear_pointer(&stepper->validator, engine_free);
}

void stepper_clear(Stepper *stepper)
{
    stepper_close(stepper);
    g_clear_pointer(&stepper->start_check, start_check_free);
}
