#include "cli/against.h"

#include "cli/output.h"
#include "peers/peer_file.h"

void against_clear(Against *against)
{
    peer_residues_clear(&against->peers);
    g_clear_pointer(&against->residues, g_array_unref);
    own_run_clear(&against->own);
}

bool against_read(Against *against, const char *path, GError **error)
{
    against->path = path;
    against->peers = peer_residues_new();
    Unread unread;
    if (!peer_file_read(&against->peers, path, &unread, error))
        return false;
    if (unread.count)
        output_noticef("%s has %u line%s with a residue that llcl cannot compare, from line %u on",
                       path, unread.count, unread.count == 1 ? "" : "s", unread.first_line);
    peer_residues_sort(&against->peers);
    return true;
}

bool against_begin(Against *against, Settings *settings, GError **error)
{
    RunSetup *setup = &settings->run;
    if (!settings->against)
        return true;
    /* The daemon has read the file once. That it has gone since is no reason to hold up a job. */
    g_autoptr(GError) failure = NULL;
    if (!against_read(against, settings->against,
                      setup->request.is_assignment ? &failure : error)) {
        if (failure)
            output_noticef("%s; this job is not compared", failure->message);
        return failure;
    }
    against->theirs = peer_residues_of(&against->peers, setup->request.p, setup->request.task.kind);
    against->residues = g_array_new(false, false, sizeof(Residue));
    against->comparison = comparison_new();
    against->own = own_run_new();
    for (const PeerResidue *other = against->theirs.first; other < against->theirs.end; other++)
        g_array_append_vals(against->residues, &other->residue, 1);
    setup->timing.references = against->residues;
    return against->residues->len || setup->request.is_assignment ||
           fail(error, LLCL_ERROR_USAGE, "%s has no residue of the %s test of M%u", against->path,
                setup->request.task.kind->name, setup->request.p);
}

static PeerRange theirs_at(Against *against, uint32_t iteration)
{
    const Residue *all = (const Residue *)against->residues->data;
    const Residue *from = residues_from(against->residues, iteration);
    const Residue *to = residues_from(against->residues, iteration + 1ULL);
    return (PeerRange){from ? against->theirs.first + (from - all) : against->theirs.end,
                       to ? against->theirs.first + (to - all) : against->theirs.end};
}

static void compare_anew(Against *against)
{
    against->comparison = comparison_new();
    comparison_add(&against->comparison, against->theirs, &against->own);
}

static void tell_change(Against *against, const PeerResidue *told)
{
    const PeerResidue *mismatch = against->comparison.mismatch;
    if (mismatch == told)
        return;
    if (!mismatch) {
        output_noticef("the mismatch in M%u was in work that is now done again", told->residue.p);
        return;
    }
    g_autofree char *description = comparison_describe_mismatch(&against->comparison);
    output_noticef("MISMATCH in M%u: %s. One of the two runs is wrong; this one goes on.",
                   mismatch->residue.p, description);
}

void against_note(Against *against, const Residue *own)
{
    if (!against->residues)
        return;
    const PeerResidue *told = against->comparison.mismatch;
    /* After an error the test goes back, and what it reported from there on no longer counts. */
    GArray *compared = against->own.residues;
    const Residue *undone = residues_from(compared, own->iteration);
    if (undone) {
        g_array_set_size(compared, (unsigned)(undone - (Residue *)compared->data));
        compare_anew(against);
    }
    const PeerRange here = theirs_at(against, own->iteration);
    if (here.first < here.end) {
        own_run_put(&against->own, *own);
        comparison_add(&against->comparison, here, &against->own);
    }
    tell_change(against, told);
}

bool against_end(Against *against, Checkpoint *state)
{
    if (!against->residues || against->residues->len == 0)
        return true;
    if (state)
        against_note(against, (Residue[]){residue_of(state)});
    const PeerResidue *told = against->comparison.mismatch;
    if (state)
        own_run_put_state(&against->own, state);
    compare_anew(against);
    tell_change(against, told);
    const Comparison *comparison = &against->comparison;
    g_autofree char *rest = comparison_describe_rest(comparison);
    output_noticef("against %s: %u agreed and %u differed%s", against->path, comparison->agreed,
                   comparison->differed, rest);
    return !comparison->mismatch;
}
