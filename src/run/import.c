#include "run/import.h"

#include "jobs/kind.h"
#include "run/inputs.h"
#include "run/saver.h"

/* By Gerbicz's identity, the residue is 3 d^(2^block - 1). */
bool import_resolve_product(Checkpoint *state, uint32_t block, BatchedEngine *batched,
                            GError **error)
{
    enum { POWER, PRODUCT, SPARE };
    if (!engine_write(batched->engine, PRODUCT, state->residue, 0, error) ||
        !powers_raise_to_ones(batched, POWER, PRODUCT, block, SPARE, error) ||
        !engine_read(batched->engine, POWER, state->residue, error))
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
    return job_check_saved(state, error) && state->task.kind->check_import(state, error);
}

bool import_state(Checkpoint *state, const Storage *storage, bool fresh, PointSource points,
                  NoticeFunction notice, GError **error)
{
    g_autoptr(Folder) folder = folder_open(storage->dir, state->p, state->task.kind, notice, error);
    if (!folder)
        return false;
    g_autoptr(Checkpoint) own = folder_peek(storage->dir, state->p, state->task.kind, false);
    if (own && !fresh)
        return fail(error, LLCL_ERROR_USAGE,
                    "%s has a test of its own, at iteration %u; --fresh sets that aside",
                    folder->path, checkpoint_reach(own));
    checkpoint_take_sum(state);
    const Request request = {.p = state->p, .task = state->task};
    if (!check(state, error) || !inputs_vacate_folder(folder, &request, storage, error))
        return false;
    /* No checkpoint may be on disk before the proof's points that it has passed. */
    Prover prover = saver_new_prover(&request, storage, notice);
    if (state->task.kind->has_proof)
        prover_adopt(&prover, state, points);
    return folder_save(folder, state, storage->keep, error);
}
