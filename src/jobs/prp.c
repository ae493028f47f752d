#include "jobs/prp.h"

#include "jobs/gerbicz.h"
#include "jobs/probable_prime.h"

static bool start(Checkpoint *state, const char *dir G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    mpz_set_ui(state->residue, PRP_BASE);
    return true;
}

static bool is_start(const Checkpoint *state)
{
    return mpz_cmp_ui(state->residue, PRP_BASE) == 0;
}

static bool check_import(Checkpoint *state, GError **error)
{
    return mpz_cmp_ui(state->residue, 1) > 0 || fail(error, LLCL_ERROR_DAMAGED, "its residue is 1");
}

static Background *prepare(uint32_t p, const Task *task)
{
    return probable_prime_prepare(p, task->factors);
}

void prp_result_residue(mpz_ptr residue, const Checkpoint *final, const Checkpoint *before)
{
    /* Types 1 to 5 are 3 to the powers M - 1, (M - 1) / 2, M + 1, (M + 1) / 2 and M - 1. */
    const uint32_t type = final->task.residue_type;
    const bool is_halved = type == 2 || type == 4;
    mpz_set(residue, (is_halved ? before : final)->residue);
    for (int thirds = type == 3 || type == 4 ? 0 : is_halved ? 1 : 2; thirds > 0; thirds--)
        mersenne_divide_by_3(residue, final->p);
}

static void conclude(Finding *finding, Ending ending)
{
    const Checkpoint *final = ending.final;
    finding->worktype = "PRP-3";
    finding->check = "gerbicz";
    finding->check_errors = final->errors.gerbicz;
    finding->residue_type = MAX(final->task.residue_type, 1U);
    /* With an even p, 3 divides M. */
    if (final->p % 2 == 0)
        return;
    prp_result_residue(finding->residue, final, ending.tail);
    finding->is_prime = probable_prime_holds(ending.prepared, final->residue);
}

const JobKind prp_kind = {.squaring = &gerbicz_squaring,
                          .tail = 1,
                          .has_proof = true,
                          .start = start,
                          .is_start = is_start,
                          .is_possible = gerbicz_is_possible,
                          .check_import = check_import,
                          .prepare = prepare,
                          .conclude = conclude};
