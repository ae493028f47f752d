#include "cli/against.h"

#include "cli/output.h"
#include "peers/comparison.h"
#include "peers/peer_file.h"

static struct {
    const char *path;
    Sightings sightings;
    SightingRange theirs; /* Those of this test. */
    GArray *residues;     /* The same as Residues. */
    Comparison comparison;
    OwnRun own; /* What was compared. */
} against;

bool against_read(const char *path, GError **error)
{
    against.path = path;
    against.sightings = sightings_new();
    Unread unread;
    if (!peer_file_read(&against.sightings, path, &unread, error))
        return false;
    if (unread.count)
        output_noticef("%s has %u line%s with a residue that llcl cannot compare, from line %u on",
                       path, unread.count, unread.count == 1 ? "" : "s", unread.first_line);
    sightings_sort(&against.sightings);
    return true;
}

bool against_begin(Settings *settings, GError **error)
{
    RunSetup *setup = &settings->run;
    if (!settings->against)
        return true;
    /* The daemon has read the file once. That it has gone since is no reason to hold up a job. */
    g_autoptr(GError) failure = NULL;
    if (!against_read(settings->against, setup->request.is_assignment ? &failure : error)) {
        if (failure)
            output_noticef("%s; this job is not compared", failure->message);
        return failure;
    }
    against.theirs = sightings_of(&against.sightings, setup->request.p, setup->request.task.kind);
    against.residues = g_array_new(false, false, sizeof(Residue));
    against.comparison = comparison_new();
    against.own = own_run_new();
    for (const Sighting *other = against.theirs.first; other < against.theirs.end; other++)
        g_array_append_vals(against.residues, &other->residue, 1);
    setup->timing.references = against.residues;
    return against.residues->len || setup->request.is_assignment ||
           fail(error, LLCL_ERROR_USAGE, "%s has no residue of the %s test of M%u", against.path,
                test_names[setup->request.task.kind], setup->request.p);
}

static SightingRange theirs_at(uint32_t iteration)
{
    const Residue *all = (const Residue *)against.residues->data;
    const Residue *from = residues_from(against.residues, iteration);
    const Residue *to = residues_from(against.residues, iteration + 1ULL);
    return (SightingRange){from ? against.theirs.first + (from - all) : against.theirs.end,
                           to ? against.theirs.first + (to - all) : against.theirs.end};
}

static void compare_anew(void)
{
    against.comparison = comparison_new();
    comparison_add(&against.comparison, against.theirs, &against.own);
}

static void tell_change(const Sighting *told)
{
    const Sighting *mismatch = against.comparison.mismatch;
    if (mismatch == told)
        return;
    if (!mismatch) {
        output_noticef("the mismatch in M%u was in work that is now done again", told->residue.p);
        return;
    }
    g_autofree char *description = comparison_describe_mismatch(&against.comparison);
    output_noticef("MISMATCH in M%u: %s. One of the two runs is wrong; this one goes on.",
                   mismatch->residue.p, description);
}

void against_note(const Residue *own)
{
    if (!against.residues)
        return;
    const Sighting *told = against.comparison.mismatch;
    /* After an error the test goes back, and what it reported from there on no longer counts. */
    GArray *compared = against.own.residues;
    const Residue *undone = residues_from(compared, own->iteration);
    if (undone) {
        g_array_set_size(compared, (unsigned)(undone - (Residue *)compared->data));
        compare_anew();
    }
    const SightingRange here = theirs_at(own->iteration);
    if (here.first < here.end) {
        own_run_put(&against.own, *own);
        comparison_add(&against.comparison, here, &against.own);
    }
    tell_change(told);
}

bool against_end(Checkpoint *state)
{
    if (!against.residues || against.residues->len == 0)
        return true;
    if (state)
        against_note((Residue[]){residue_of(state)});
    const Sighting *told = against.comparison.mismatch;
    if (state)
        own_run_put_state(&against.own, state);
    compare_anew();
    tell_change(told);
    const Comparison *comparison = &against.comparison;
    g_autofree char *rest = comparison_describe_rest(comparison);
    output_noticef("against %s: %u agreed and %u differed%s", against.path, comparison->agreed,
                   comparison->differed, rest);
    return !comparison->mismatch;
}
