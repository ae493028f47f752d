#include "peers/comparison.h"

#include <inttypes.h>

Comparison comparison_new(void)
{
    return (Comparison){.own_shift = -1, .their_shift = -1};
}

/* Three times a third of x is x plus 0, 1 or 2 times M. */
static bool agrees(const PeerResidue *theirs, const Residue *own)
{
    if (!theirs->is_third)
        return theirs->residue.res64 == own->res64;
    const uint64_t modulus = own->p < 64 ? (1ULL << own->p) - 1 : UINT64_MAX;
    const uint64_t added = 3 * theirs->residue.res64 - own->res64;
    return added == 0 || added == modulus || added == 2 * modulus;
}

static bool is_imported(const Residue *own)
{
    return own->imported && own->iteration <= own->imported;
}

typedef enum { MISSING, AGREES, OTHER_RESIDUE, OTHER_VERDICT } Outcome;

/* A verdict does not follow from a res64, so a result must agree in both. */
static Outcome compare(const PeerResidue *theirs, const Residue *own, const OwnRun *run)
{
    if (!own || is_imported(own))
        return MISSING;
    if (theirs->residue.iteration == PRP_VERDICT(own->p))
        return agrees(theirs, own) ? AGREES : OTHER_VERDICT;
    if (!agrees(theirs, own))
        return OTHER_RESIDUE;
    Residue verdict;
    if (!theirs->has_verdict)
        return AGREES;
    if (!own_run_find_verdict(run, theirs, &verdict))
        return MISSING;
    return verdict.res64 == theirs->is_prime ? AGREES : OTHER_VERDICT;
}

static void add_one(Comparison *comparison, const PeerResidue *theirs, const OwnRun *run)
{
    Residue found;
    const Residue *other = &theirs->residue,
                  *own = own_run_find(run, theirs, &found) ? &found : NULL;
    if (own) {
        comparison->imported = MAX(comparison->imported, MAX(own->imported, other->imported));
        comparison->own_shift = own->first_shift;
    }
    if (other->first_shift >= 0 &&
        (comparison->their_shift < 0 || comparison->their_shift == comparison->own_shift))
        comparison->their_shift = other->first_shift;
    const Outcome outcome = compare(theirs, own, run);
    if (outcome == MISSING) {
        comparison->missing++;
    } else if (outcome == AGREES) {
        comparison->agreed++;
        if (!comparison->mismatch)
            comparison->last_agreed = other->iteration;
        comparison->agrees_again = comparison->mismatch;
    } else if (theirs->is_undone) {
        comparison->undone++;
    } else if (comparison->differed++ == 0) {
        comparison->mismatch = theirs;
        comparison->own_res64 = found.res64;
        comparison->is_about_verdict = outcome == OTHER_VERDICT;
    }
}

void comparison_settle(PeerRange theirs, const OwnRun *own)
{
    Residue residue;
    for (const PeerResidue *other = theirs.first; other < theirs.end; other++)
        if (other->guess && other->guess->reading < 0 && own_run_find(own, other, &residue) &&
            agrees(other, &residue))
            other->guess->reading = other->reading;
}

void comparison_add(Comparison *comparison, PeerRange theirs, const OwnRun *own)
{
    comparison_settle(theirs, own);
    for (const PeerResidue *other = theirs.first; other < theirs.end; other++)
        if (peer_residue_is_certain(other))
            add_one(comparison, other, own);
}

char *comparison_describe_mismatch(const Comparison *comparison)
{
    const PeerResidue *theirs = comparison->mismatch;
    const Residue *residue = &theirs->residue;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "the first difference is at iteration %u%s, where %s",
                    MIN(residue->iteration, residue->p), theirs->is_result ? ", the result" : "",
                    theirs->path);
    if (theirs->line)
        g_string_append_printf(text, ":%u", theirs->line);
    g_autofree char *number = task_name_number(residue->p, theirs->factors);
    const char *claim = theirs->is_prime ? residue->kind->prime_name : "composite";
    if (comparison->is_about_verdict)
        g_string_append_printf(text, " calls %s %s and llcl does not; ", number, claim);
    else
        g_string_append_printf(text, " has 0x%016" PRIx64 "%s and llcl 0x%016" PRIx64 "; ",
                               residue->res64, theirs->is_third ? " for a third of it" : "",
                               comparison->own_res64);
    if (comparison->last_agreed)
        g_string_append_printf(text, "the last agreement before it is at iteration %u",
                               MIN(comparison->last_agreed, residue->p));
    else
        g_string_append(text, "nothing earlier could be compared");
    if (comparison->agrees_again)
        g_string_append(text, "; other residues from there on agree");
    return g_string_free(text, false);
}

char *comparison_describe_rest(const Comparison *comparison)
{
    GString *text = g_string_new(NULL);
    if (comparison->undone)
        g_string_append_printf(text, "; %u differed in work that the other run went back on",
                               comparison->undone);
    if (comparison->missing)
        g_string_append_printf(text, "; %u not compared", comparison->missing);
    return g_string_free(text, false);
}
