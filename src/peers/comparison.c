#include "peers/comparison.h"

#include "driver/prp.h"
#include "store/folder.h"

#include <inttypes.h>

Comparison comparison_new(void)
{
    return (Comparison){.own_shift = -1, .their_shift = -1};
}

void comparison_add(Comparison *comparison, const Sighting *theirs, const Residue *own)
{
    const Residue *other = &theirs->residue;
    if (other->first_shift >= 0 &&
        (comparison->their_shift < 0 || comparison->their_shift == comparison->own_shift))
        comparison->their_shift = other->first_shift;
    if (!own)
        return;
    comparison->imported = MAX(comparison->imported, MAX(own->imported, other->imported));
    comparison->own_shift = own->first_shift;
    if (own->imported && own->iteration <= own->imported)
        return;
    if (other->res64 == own->res64) {
        comparison->agreed++;
        if (!comparison->mismatch)
            comparison->last_agreed = other->iteration;
        comparison->agrees_again = comparison->mismatch;
    } else if (comparison->differed++ == 0) {
        comparison->mismatch = theirs;
        comparison->own_res64 = own->res64;
    }
}

char *comparison_describe_mismatch(const Comparison *comparison)
{
    const Sighting *theirs = comparison->mismatch;
    const Residue *residue = &theirs->residue;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "the first difference is at iteration %u%s, where %s",
                    MIN(residue->iteration, residue->p), theirs->is_result ? ", the result" : "",
                    theirs->path);
    if (theirs->line)
        g_string_append_printf(text, ":%u", theirs->line);
    g_string_append_printf(text, " has 0x%016" PRIx64 " and llcl 0x%016" PRIx64 "; ",
                           residue->res64, comparison->own_res64);
    if (comparison->last_agreed)
        g_string_append_printf(text, "the last agreement before it is at iteration %u",
                               MIN(comparison->last_agreed, residue->p));
    else
        g_string_append(text, "nothing earlier could be compared");
    if (comparison->agrees_again)
        g_string_append(text, "; other residues from there on agree");
    return g_string_free(text, false);
}

const Residue *comparison_find(const GArray *own, uint32_t iteration)
{
    const Residue *residue = residues_from(own, iteration);
    return residue && residue->iteration == iteration ? residue : NULL;
}

void comparison_put(GArray *own, Residue residue)
{
    const Residue *next = residues_from(own, residue.iteration);
    const unsigned index = next ? (unsigned)(next - (Residue *)own->data) : own->len;
    if (next && next->iteration == residue.iteration)
        g_array_index(own, Residue, index) = residue;
    else
        g_array_insert_val(own, index, residue);
}

void comparison_put_state(GArray *own, const Checkpoint *state)
{
    Residue residue = residue_of(state);
    comparison_put(own, residue);
    Sighting result = {0};
    if (state->task.kind != TEST_PRP || !state->result)
        return;
    if (sighting_from_json(&result, state->result))
        comparison_put(own, result.residue);
    g_autoptr(Checkpoint) usual = checkpoint_copy(state);
    usual->task.residue_type = 0;
    prp_result_residue(usual->residue, usual, NULL);
    residue.iteration = PRP_TYPE_1(state->p);
    residue.res64 = mersenne_res64(usual->residue);
    comparison_put(own, residue);
}

GArray *comparison_own_residues(const char *dir, uint32_t p, TestKind kind, const GArray *results)
{
    g_autoptr(Checkpoint) last = folder_peek(dir, p, kind, true);
    GArray *own = history_read(dir, p, kind);
    if (last)
        comparison_put_state(own, last);
    /* The newest result counts, unless the folder has one. */
    const SightingRange range = sightings_of(results, p, kind);
    for (unsigned i = range.end; i-- > range.first;) {
        const Sighting *result = &g_array_index(results, Sighting, i);
        if (result->is_llcl && result->is_result &&
            !comparison_find(own, result->residue.iteration))
            comparison_put(own, result->residue);
    }
    return own;
}
