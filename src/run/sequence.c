#include "run/sequence.h"

#include "engine/kinds.h"
#include "engine/start_check.h"
#include "proof/proof.h"

/* Up to here, GMP's whole test takes about a second. */
#define MAX_AUTO_VALIDATED_EXPONENT 40000

Sequence sequence_new(const JobKind *kind, bool has_proof, Use validation, const Hardware *hardware)
{
    return (Sequence){.squaring = kind->squaring,
                      .n_registers =
                          MAX(kind->squaring->registers, has_proof ? PROOF_LEAST_REGISTERS : 0),
                      .validation = validation,
                      .hardware = hardware};
}

Engine *sequence_engine(const Sequence *sequence)
{
    return sequence->squarer.batched.engine;
}

static bool wants_validation(Use validation, uint32_t p)
{
    return validation == USE_ALWAYS || (validation == USE_AUTO && p <= MAX_AUTO_VALIDATED_EXPONENT);
}

/* The validator runs unshifted, so it checks the handling of the shift as well. */
static bool open_validator(Sequence *sequence, const Checkpoint *from, GError **error)
{
    sequence->validator = engine_new(&(Plan){.engine = &gmp_engine, .p = from->p}, 1, NULL, error);
    return sequence->validator &&
           engine_write(sequence->validator, 0,
                        from->ahead.iteration ? from->ahead.residue : from->residue, 0, error);
}

bool sequence_open(Sequence *sequence, Plan *plan, const Checkpoint *from, NoticeFunction notice,
                   GError **error)
{
    const bool on_device = plan->engine->is_on_device;
    BatchedEngine *batched = &sequence->squarer.batched;
    sequence->length = plan->length;
    sequence->iteration = checkpoint_reach(from);
    sequence->roundoff = 0;
    batched->batch_size = batch_size_new(sequence->hardware->polite);
    if (on_device && !sequence->start_check)
        sequence->start_check = start_check_prepare(plan->p);
    Engine *engine = batched->engine =
        planning_open(plan, sequence->n_registers, sequence->hardware->cache_dir, notice, error);
    if (!engine)
        return false;
    const bool checked = !on_device || start_check_run(sequence->start_check, engine, error);
    sequence->roundoff = engine_take_roundoff(engine);
    return checked && sequence->squaring->load(&sequence->squarer, from, error) &&
           (!on_device || !wants_validation(sequence->validation, plan->p) ||
            open_validator(sequence, from, error));
}

bool sequence_run(Sequence *sequence, uint32_t count, Forecast forecast, GError **error)
{
    const Squaring *squaring = sequence->squaring;
    sequence->iteration += count;
    const bool done = squaring->advance(&sequence->squarer, count, forecast, error);
    sequence->roundoff = engine_take_roundoff(sequence_engine(sequence));
    return done && (!sequence->validator ||
                    engine_square(sequence->validator, 0, squaring->addend, count, error));
}

static bool validate(const Sequence *sequence, const Checkpoint *state, GError **error)
{
    g_auto(Number) expected;
    mpz_init(expected);
    return engine_read(sequence->validator, 0, expected, error) &&
           (mpz_cmp(expected, state->residue) == 0 ||
            fail(error, LLCL_ERROR_MISMATCH, "the residue differs from GMP's"));
}

Checkpoint *sequence_read_unchecked(Sequence *sequence, const Checkpoint *last, GError **error)
{
    Engine *engine = sequence_engine(sequence);
    g_autoptr(Checkpoint) state = checkpoint_new(last);
    state->iteration = sequence->iteration;
    state->shift = engine_shift(engine, 0);
    state->length = sequence->length;
    state->jacobi_passed = false;
    if (!engine_read(engine, 0, state->residue, error))
        return NULL;
    checkpoint_take_sum(state);
    return g_steal_pointer(&state);
}

Checkpoint *sequence_read(Sequence *sequence, const Checkpoint *last, GError **error)
{
    g_autoptr(Checkpoint) state = sequence_read_unchecked(sequence, last, error);
    if (!state || (sequence->validator && !validate(sequence, state, error)))
        return NULL;
    const bool sound = sequence->squaring->check(&sequence->squarer, state, last, error);
    sequence->roundoff = engine_take_roundoff(sequence_engine(sequence));
    return sound ? g_steal_pointer(&state) : NULL;
}

Checkpoint *sequence_suspend(Sequence *sequence, const Checkpoint *last, GError **error)
{
    if (!sequence->squaring->suspend)
        return sequence_read(sequence, last, error);
    g_autoptr(Checkpoint) state = checkpoint_copy(last);
    state->ahead.iteration = sequence->iteration;
    return sequence->squaring->suspend(&sequence->squarer, &state->ahead, error)
               ? g_steal_pointer(&state)
               : NULL;
}

void sequence_close(Sequence *sequence)
{
    g_clear_pointer(&sequence->squarer.batched.engine, engine_free);
    g_clear_pointer(&sequence->validator, engine_free);
}

void sequence_clear(Sequence *sequence)
{
    sequence_close(sequence);
    g_clear_pointer(&sequence->start_check, background_drop);
}
