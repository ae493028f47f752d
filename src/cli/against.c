#include "cli/against.h"

#include "cli/output.h"
#include "peers/comparison.h"

static struct {
    const char *path;
    GArray *sightings, *residues; /* Of this test, side by side. */
    Comparison comparison;
    GArray *own; /* The Residues that were compared. */
} against;

bool against_begin(Settings *settings, GError **error)
{
    TestOptions *options = &settings->test;
    if (!settings->against)
        return true;
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Sighting));
    if (!sightings_read(all, settings->against, output_notice, error))
        return false;
    sightings_sort(all);
    against = (typeof(against)){settings->against, g_array_new(false, false, sizeof(Sighting)),
                                g_array_new(false, false, sizeof(Residue)), comparison_new(),
                                g_array_new(false, false, sizeof(Residue))};
    const SightingRange range = sightings_of(all, options->p, options->task.kind);
    for (unsigned i = range.first; i < range.end; i++) {
        const Sighting *sighting = &g_array_index(all, Sighting, i);
        g_array_append_vals(against.sightings, sighting, 1);
        g_array_append_vals(against.residues, &sighting->residue, 1);
    }
    options->references = against.residues;
    return against.residues->len || options->is_assignment ||
           fail(error, LLCL_ERROR_USAGE, "%s has no residue of the %s test of M%u", against.path,
                test_names[options->task.kind], options->p);
}

static void compare(const Residue *own)
{
    const Residue *all = (const Residue *)against.residues->data;
    for (const Residue *other = residues_from(against.residues, own->iteration);
         other < all + against.residues->len && other->iteration == own->iteration; other++)
        comparison_add(&against.comparison,
                       &g_array_index(against.sightings, Sighting, other - all), own);
}

/* After an error the test goes back, and what it reported from there on no longer counts. */
static void forget_from(uint32_t iteration)
{
    const Residue *first = residues_from(against.own, iteration);
    if (!first)
        return;
    g_array_set_size(against.own, (unsigned)(first - (Residue *)against.own->data));
    against.comparison = comparison_new();
    for (unsigned i = 0; i < against.own->len; i++)
        compare(&g_array_index(against.own, Residue, i));
}

void against_note(const Residue *own)
{
    const Sighting *told = against.comparison.mismatch;
    forget_from(own->iteration);
    if (comparison_find(against.residues, own->iteration)) {
        g_array_append_vals(against.own, own, 1);
        compare(own);
    }
    if (against.comparison.mismatch == told)
        return;
    if (!against.comparison.mismatch) {
        output_noticef("the mismatch in M%u was in work that is now done again", own->p);
        return;
    }
    g_autofree char *description = comparison_describe_mismatch(&against.comparison);
    output_noticef("MISMATCH in M%u: %s. One of the two runs is wrong; this one goes on.", own->p,
                   description);
}

bool against_end(const Checkpoint *state)
{
    if (!against.residues || against.residues->len == 0)
        return true;
    g_autoptr(GArray) own = g_array_new(false, false, sizeof(Residue));
    if (state)
        comparison_put_state(own, state);
    for (unsigned i = 0; i < own->len; i++)
        against_note(&g_array_index(own, Residue, i));
    const Comparison *comparison = &against.comparison;
    output_noticef("against %s: %u agreed and %u differed", against.path, comparison->agreed,
                   comparison->differed);
    return !comparison->mismatch;
}
