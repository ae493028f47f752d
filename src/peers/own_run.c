#include "peers/own_run.h"

#include "jobs/probable_prime.h"
#include "jobs/prp.h"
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
    if (!state->task.kind->has_residue_types || !state->result_line || state->p % 2 == 0)
        return;
    residue.iteration = place_of_type(state->p, MAX(state->task.residue_type, 1U));
    residue.res64 = state->result.res64;
    own_run_put(own, residue);
    if (state->is_trimmed)
        return;
    checkpoint_assign(&own->final, state);
    g_autoptr(Checkpoint) usual = checkpoint_copy(state);
    usual->task.residue_type = 0;
    prp_result_residue(usual->residue, usual, NULL);
    residue.iteration = PRP_TYPE_1(state->p);
    residue.res64 = mersenne_res64(usual->residue);
    own_run_put(own, residue);
}

static OwnRun read_folder(const char *dir, uint32_t p, const JobKind *kind)
{
    g_autoptr(Checkpoint) last = folder_peek(dir, p, kind, true);
    OwnRun own = {.residues = history_read(dir, p, kind)};
    if (last)
        own_run_put_state(&own, last);
    return own;
}

static void put_if_missing(OwnRun *own, Residue residue)
{
    if (!find_at(own, residue.iteration))
        own_run_put(own, residue);
}

static bool is_own_result(const PeerResidue *peer)
{
    return peer->is_llcl && peer->is_result && !peer->guess;
}

char *own_run_spare_dir(const char *dir, uint32_t p)
{
    g_autofree char *folder = folder_name(dir, p);
    return g_build_filename(folder, "crosscheck", NULL);
}

/* The folder counts first, then the newest result, then what cross-checks have computed. */
OwnRun own_run_read(const char *dir, uint32_t p, const JobKind *kind, const PeerResidues *results)
{
    OwnRun own = read_folder(dir, p, kind);
    own.results = peer_residues_of(results, p, kind);
    for (const PeerResidue *next = own.results.end; next > own.results.first; next--)
        if (is_own_result(&next[-1]))
            put_if_missing(&own, next[-1].residue);
    g_autofree char *spare_dir = own_run_spare_dir(dir, p);
    g_auto(OwnRun) spare = read_folder(spare_dir, p, kind);
    for (unsigned i = 0; i < spare.residues->len; i++)
        put_if_missing(&own, g_array_index(spare.residues, Residue, i));
    if (!own.final)
        checkpoint_assign(&own.final, spare.final);
    return own;
}

/* The last residue gives the verdict for any factors, at some cost; a result, only for its own. */
bool own_run_find_verdict(const OwnRun *own, const PeerResidue *theirs, Residue *residue)
{
    const uint32_t p = theirs->residue.p;
    const bool has_types = theirs->residue.kind->has_residue_types;
    const Residue *end =
        find_at(own, has_types ? PRP_TYPE_1(p) : job_most_iterations(theirs->residue.kind, p));
    if (end && !(has_types && theirs->factors)) {
        *residue = *end;
        residue->res64 = end->res64 == has_types;
        return true;
    }
    if (own->final) {
        const bool is_same = own->final->task.factors == theirs->factors;
        g_autoptr(Background) prepared =
            is_same ? NULL : probable_prime_prepare(p, theirs->factors);
        *residue = residue_of(own->final);
        residue->res64 = is_same ? own->final->result.is_prime
                                 : probable_prime_holds(prepared, own->final->residue);
        return true;
    }
    for (const PeerResidue *next = own->results.end; next > own->results.first; next--) {
        if (is_own_result(&next[-1]) && next[-1].factors == theirs->factors) {
            *residue = next[-1].residue;
            residue->res64 = next[-1].is_prime;
            return true;
        }
    }
    return false;
}

bool own_run_find(const OwnRun *own, const PeerResidue *theirs, Residue *residue)
{
    if (theirs->residue.iteration == PRP_VERDICT(theirs->residue.p))
        return own_run_find_verdict(own, theirs, residue);
    const Residue *found = find_at(own, theirs->residue.iteration);
    if (found)
        *residue = *found;
    return found;
}
