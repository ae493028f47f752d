#include "driver/import.h"

#include "driver/inputs.h"
#include "driver/ll.h"
#include "driver/prp.h"
#include "driver/start.h"

/* By Gerbicz's identity, the residue is 3 d^(2^block - 1). */
bool import_resolve_product(Checkpoint *state, uint32_t block, Calculator *calculator,
                            GError **error)
{
    enum { POWER, PRODUCT, SPARE };
    if (!engine_write(calculator->engine, PRODUCT, state->residue, 0, error) ||
        !powers_raise_to_ones(calculator, POWER, PRODUCT, block, SPARE, error) ||
        !engine_read(calculator->engine, POWER, state->residue, error))
        return false;
    mpz_mul_ui(state->residue, state->residue, PRP_BASE);
    mersenne_reduce(state->residue, state->p);
    return true;
}

static bool check(Checkpoint *state, GError **error)
{
    if (!is_prime(state->p))
        return fail(error, LLCL_ERROR_USAGE, "its exponent %u is not prime", state->p);
    if (state->iteration == checkpoint_total(state))
        return fail(error, LLCL_ERROR_USAGE,
                    "that test is finished, so there is nothing to go on with");
    if (!start_could_lead_to(state, error))
        return false;
    if (state->task.kind != TEST_LL)
        return mpz_cmp_ui(state->residue, 1) > 0 ||
               fail(error, LLCL_ERROR_DAMAGED, "its residue is 1");
    g_auto(Number) factor;
    mpz_init(factor);
    state->jacobi_passed = ll_check_jacobi(state, factor);
    return state->jacobi_passed || fail(error, LLCL_ERROR_DAMAGED,
                                        "its residue fails the Jacobi check, so that test has gone "
                                        "wrong; try an older checkpoint");
}

static bool save_alone(Folder *folder, Checkpoint *state, const TestOptions *options,
                       GError **error)
{
    g_autoptr(Checkpoint) own = folder_peek(options->dir, state->p, state->task.kind, false);
    if (own && !options->fresh)
        return fail(error, LLCL_ERROR_USAGE,
                    "%s has a test of its own, at iteration %u; --fresh sets that aside",
                    folder_path(folder), checkpoint_reach(own));
    checkpoint_take_sum(state);
    return check(state, error) && inputs_vacate_folder(folder, options, error) &&
           folder_save(folder, state, options->keep, error);
}

bool import_state(Checkpoint *state, const TestOptions *options, GError **error)
{
    Folder *folder =
        folder_open(options->dir, state->p, state->task.kind, options->observer.notice, error);
    const bool saved = folder && save_alone(folder, state, options, error);
    if (folder)
        folder_close(folder);
    return saved;
}
