#include "peers/own_run.h"

#include "driver/prp.h"
#include "driver/verdict.h"
#include "peers/json_line.h"
#include "store/folder.h"

OwnRun own_run_new(void)
{
    return (OwnRun){.residues = g_array_new(false, false, sizeof(Residue))};
}

void own_run_clear(OwnRun *own)
{
    g_clear_pointer(&own->residues, g_array_unref);
    checkpoint_assign(&own->final, NULL);
}

static const Residue *find_at(const OwnRun *own, uint32_t iteration)
{
    const Residue *residue = residues_from(own->residues, iteration);
    return residue && residue->iteration == iteration ? residue : NULL;
}

void own_run_put(OwnRun *own, Residue residue)
{
    GArray *all = own->residues;
    const Residue *next = residues_from(all, residue.iteration);
    const unsigned index = next ? (unsigned)(next - (Residue *)all->data) : all->len;
    if (next && next->iteration == residue.iteration)
        g_array_index(all, Residue, index) = residue;
    else
        g_array_insert_val(all, index, residue);
}

void own_run_put_state(OwnRun *own, Checkpoint *state)
{
    Residue residue = residue_of(state);
    own_run_put(own, residue);
    if (state->task.kind != TEST_PRP || !state->result || state->p % 2 == 0)
        return;
    checkpoint_assign(&own->final, state);
    Sighting result = {0};
    if (json_line_read(&result, state->result, &(bool){false}))
        own_run_put(own, result.residue);
    g_autoptr(Checkpoint) usual = checkpoint_copy(state);
    usual->task.residue_type = 0;
    prp_result_residue(usual->residue, usual, NULL);
    residue.iteration = PRP_TYPE_1(state->p);
    residue.res64 = mersenne_res64(usual->residue);
    own_run_put(own, residue);
}

OwnRun own_run_read(const char *dir, uint32_t p, TestKind kind, const Sightings *results)
{
    g_autoptr(Checkpoint) last = folder_peek(dir, p, kind, true);
    OwnRun own = {history_read(dir, p, kind), NULL, sightings_of(results, p, kind)};
    if (last)
        own_run_put_state(&own, last);
    /* The newest result counts, unless the folder has one. */
    for (const Sighting *next = own.results.end; next > own.results.first; next--)
        if (next[-1].is_llcl && next[-1].is_result && !find_at(&own, next[-1].residue.iteration))
            own_run_put(&own, next[-1].residue);
    return own;
}

/* The last residue gives the verdict for any factors; a result, only for its own. */
static bool find_verdict(const OwnRun *own, const char *factors, Residue *residue)
{
    if (own->final) {
        g_autoptr(Verdict) verdict = verdict_new(own->final->p, factors);
        *residue = residue_of(own->final);
        residue->res64 = verdict_is_probable_prime(verdict, own->final->residue);
        return true;
    }
    for (const Sighting *next = own->results.end; next > own->results.first; next--) {
        if (next[-1].is_llcl && next[-1].is_result && next[-1].factors == factors) {
            *residue = next[-1].residue;
            residue->res64 = next[-1].is_prime;
            return true;
        }
    }
    return false;
}

bool own_run_find(const OwnRun *own, const Sighting *theirs, Residue *residue)
{
    if (theirs->residue.iteration == PRP_VERDICT(theirs->residue.p))
        return find_verdict(own, theirs->factors, residue);
    const Residue *found = find_at(own, theirs->residue.iteration);
    if (found)
        *residue = *found;
    return found;
}
