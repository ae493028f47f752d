/* llcl crosscheck FILE... */
#include "cli/commands.h"
#include "cli/hardware.h"
#include "cli/output.h"
#include "cli/show.h"
#include "cli/signals.h"
#include "peers/comparison.h"

#include <inttypes.h>
#include <stdlib.h>

/* The other runs' residues for one test, by rising iteration. */
typedef struct {
    const Sighting *first, *end;
} Group;

/* Where the residues of the test that is being computed go. */
static GArray *computed;

static void collect(const Progress *progress)
{
    comparison_put(computed, progress->residue);
}

/* The work is kept like any test's, unless the folder is past what is wanted or is not llcl's own.
 */
static bool can_use_folder(const TestOptions *options, uint32_t first_wanted)
{
    g_autoptr(Checkpoint) last = folder_peek(options->dir, options->p, options->task.kind, false);
    g_autofree char *post = folder_read_post(options->dir, options->p);
    return !post && !options->task.residue_type &&
           (!last || (!last->imported && checkpoint_reach(last) < first_wanted));
}

/* Returns a status, which is not STATUS_DONE if a signal came. */
static int compute(Settings *settings, Group group, GArray *own, GError **error)
{
    const Residue *any = &group.first->residue;
    if (own->len && g_array_index(own, Residue, own->len - 1).imported)
        g_array_set_size(own, 0);
    g_autoptr(GArray) wanted = g_array_new(false, false, sizeof(Residue));
    for (const Sighting *sighting = group.first; sighting < group.end; sighting++)
        if (!comparison_find(own, sighting->residue.iteration))
            g_array_append_vals(wanted, &sighting->residue, 1);
    if (wanted->len == 0)
        return STATUS_DONE;

    const uint32_t last = g_array_index(wanted, Residue, wanted->len - 1).iteration;
    if (!hardware_choose_for(settings, any->p, last, error))
        return STATUS_DEVICE;
    TestOptions options = settings->test;
    options.p = any->p;
    options.task = (Task){.kind = any->kind, .residue_type = last == PRP_TYPE_2(any->p) ? 2 : 0};
    options.last_iteration = MIN(last, any->p);
    options.references = wanted;
    options.needs_all_references = true;
    options.observer =
        (Observer){output_notice, show_start, output_bar, collect, output_is_waiting};
    options.should_stop = signals_want_stop;
    if (!can_use_folder(&options, MIN(g_array_index(wanted, Residue, 0).iteration, any->p)))
        options.dir = NULL;
    computed = own;
    signals_defer();
    g_auto(TestOutcome) outcome = test_run(&options);
    if (outcome.state)
        comparison_put_state(own, outcome.state);
    return finish_outcome(
        &outcome, signals_received() ? STATUS_SIGNAL + signals_received() : STATUS_DONE, error);
}

static char *describe_shifts(const Comparison *comparison)
{
    if (comparison->imported)
        return g_strdup_printf(
            "this is no independent check, since the iterations up to %u were imported",
            comparison->imported);
    if (comparison->own_shift < 0 || comparison->their_shift < 0)
        return g_strdup("the other run's shift is not known");
    return g_strdup(comparison->own_shift != comparison->their_shift
                        ? "the shifts differ"
                        : "the shifts are the same, so this is no double-check");
}

static json_t *iteration_or_null(uint32_t iteration, uint32_t p)
{
    return iteration ? json_integer(MIN(iteration, p)) : json_null();
}

static void show_comparison(const Residue *test, const Comparison *comparison)
{
    const uint32_t p = test->p;
    const Sighting *mismatch = comparison->mismatch;
    g_autofree char *shifts = describe_shifts(comparison);
    g_autofree char *text = NULL;
    if (mismatch) {
        g_autofree char *place = comparison_describe_mismatch(comparison);
        text = g_strdup_printf("MISMATCH: %s; %s", place, shifts);
    } else if (comparison->agreed) {
        const bool is_final =
            comparison->last_agreed >= task_iterations(&(Task){.kind = test->kind}, p);
        text = g_strdup_printf("%s: %u residue%s, up to iteration %u%s; %s",
                               comparison->imported ? "consistent" : "match", comparison->agreed,
                               comparison->agreed == 1 ? "" : "s", MIN(comparison->last_agreed, p),
                               is_final ? ", the result" : "", shifts);
    } else {
        text = g_strdup_printf("nothing to compare: %s; --compute works them out",
                               comparison->imported ? "llcl imported those iterations"
                                                    : "llcl has no residues at those iterations");
    }
    const char *verdict = mismatch               ? "mismatch"
                          : !comparison->agreed  ? "nothing"
                          : comparison->imported ? "consistent"
                                                 : "match";
    const bool knows_shifts = comparison->own_shift >= 0 && comparison->their_shift >= 0;
    output_line(
        json_pack("{ss sI ss ss si si sb so so so}", "type", "crosscheck", "exponent",
                  (json_int_t)p, "worktype", test_names[test->kind], "verdict", verdict, "agreed",
                  comparison->agreed, "differed", comparison->differed, "imported",
                  comparison->imported != 0, "shifts-differ",
                  knows_shifts ? json_boolean(comparison->own_shift != comparison->their_shift)
                               : json_null(),
                  "last-agreed", iteration_or_null(comparison->last_agreed, p), "first-differed",
                  iteration_or_null(mismatch ? mismatch->residue.iteration : 0, p)),
        "M%u%s: %s", p, show_kind(test->kind), text);
}

/* The results files of the folder, and their real paths in `paths`. */
static GArray *read_own_results(QueueNames names, GHashTable *paths)
{
    GArray *results = g_array_new(false, false, sizeof(Sighting));
    g_autoptr(GArray) owners = queue_list(names.dir);
    for (unsigned i = 0; i < owners->len; i++) {
        g_autofree char *name = queue_results_path(names, g_array_index(owners, int, i));
        char *path = realpath(name, NULL);
        if (path && !g_hash_table_contains(paths, path)) {
            g_hash_table_add(paths, path);
            sightings_read(results, path, NULL, NULL);
        } else {
            free(path);
        }
    }
    sightings_sort(results);
    return results;
}

/* A results file may be shared with another program; llcl's lines in it are no second opinion. */
static bool read_theirs(GArray *theirs, const char *name, GHashTable *own_paths, GError **error)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Sighting));
    if (!sightings_read(found, name, output_notice, error))
        return false;
    g_autofree char *path = realpath(name, NULL);
    const bool is_own = path && g_hash_table_contains(own_paths, path);
    const unsigned before = theirs->len;
    for (unsigned i = 0; i < found->len; i++)
        if (!is_own || !g_array_index(found, Sighting, i).is_llcl)
            g_array_append_vals(theirs, &g_array_index(found, Sighting, i), 1);
    if (theirs->len == before)
        output_noticef("%s has no residues of another run, in any form that llcl knows", name);
    return true;
}

int crosscheck_command(Settings *settings, char **operands, GError **error)
{
    if (!*operands)
        return fail(error, LLCL_ERROR_USAGE, "give another program's results, logs or checkpoints");
    g_autoptr(GHashTable) own_paths = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    g_autoptr(GArray) results = read_own_results(settings_queue_names(settings), own_paths);
    g_autoptr(GArray) theirs = g_array_new(false, false, sizeof(Sighting));
    for (; *operands; operands++)
        if (!read_theirs(theirs, *operands, own_paths, error))
            return STATUS_USAGE;
    sightings_sort(theirs);

    bool has_compared = false, has_mismatch = false;
    for (unsigned start = 0; start < theirs->len;) {
        const Sighting *all = (const Sighting *)theirs->data;
        const Residue *test = &all[start].residue;
        const Group group = {all + start, all + sightings_of(theirs, test->p, test->kind).end};
        g_autoptr(GArray) own =
            comparison_own_residues(settings->test.dir, test->p, test->kind, results);
        const int status = settings->compute ? compute(settings, group, own, error) : STATUS_DONE;
        if (status != STATUS_DONE || *error)
            return status;
        Comparison comparison = comparison_new();
        for (const Sighting *sighting = group.first; sighting < group.end; sighting++)
            comparison_add(&comparison, sighting,
                           comparison_find(own, sighting->residue.iteration));
        if (own->len && !comparison.agreed && !comparison.mismatch)
            comparison.imported = g_array_index(own, Residue, own->len - 1).imported;
        show_comparison(test, &comparison);
        has_compared |= comparison.agreed > 0;
        has_mismatch |= comparison.mismatch != NULL;
        start = (unsigned)(group.end - all);
    }
    if (!has_compared && !has_mismatch)
        return fail(error, LLCL_ERROR_USAGE, "nothing could be compared");
    return has_mismatch ? STATUS_MISMATCH : STATUS_DONE;
}
