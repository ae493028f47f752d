/* llcl crosscheck FILE... */
#include "base/file.h"
#include "cli/commands.h"
#include "cli/hardware.h"
#include "cli/output.h"
#include "cli/show.h"
#include "cli/signals.h"
#include "peers/comparison.h"
#include "peers/peer_file.h"
#include "store/folder.h"

static void collect(const Progress *progress, void *own)
{
    own_run_put(own, progress->residue);
}

/* The work is kept like any test's, unless the folder is past what is wanted or is not llcl's own.
 */
static bool can_use_folder(const RunSetup *setup, uint32_t first_wanted)
{
    g_autoptr(Checkpoint) last =
        folder_peek(setup->storage.dir, setup->request.p, setup->request.task.kind, false);
    g_autofree char *post = folder_read_post(setup->storage.dir, setup->request.p);
    return !post && is_prime(setup->request.p) &&
           (!last || (!last->imported && checkpoint_reach(last) < first_wanted));
}

/* By the furthest import; 0 for none. */
static uint32_t imported_iterations(const OwnRun *own)
{
    uint32_t imported = 0;
    for (unsigned i = 0; i < own->residues->len; i++)
        imported = MAX(imported, g_array_index(own->residues, Residue, i).imported);
    return imported;
}

/* The Residues that llcl lacks, by rising iteration. */
static GArray *list_wanted(PeerRange theirs, const OwnRun *own)
{
    GArray *wanted = g_array_new(false, false, sizeof(Residue));
    bool wants_verdict = false;
    Residue found;
    comparison_settle(theirs, own);
    for (const PeerResidue *other = theirs.first; other < theirs.end; other++) {
        if (!peer_residue_is_possible(other))
            continue;
        if (!own_run_find(own, other, &found))
            g_array_append_vals(wanted, &other->residue, 1);
        wants_verdict |= other->has_verdict && other->residue.kind->has_residue_types &&
                         !own_run_find_verdict(own, other, &found);
    }
    if (wants_verdict)
        g_array_append_vals(wanted, &(Residue){.iteration = PRP_VERDICT(theirs.first->residue.p)},
                            1);
    return wanted;
}

static bool compute(Settings *settings, PeerRange theirs, OwnRun *own, GError **error)
{
    const Residue *any = &theirs.first->residue;
    if (imported_iterations(own)) {
        own_run_clear(own);
        *own = own_run_new();
    }
    g_autoptr(GArray) wanted = list_wanted(theirs, own);
    if (wanted->len == 0)
        return true;

    const uint32_t last = g_array_index(wanted, Residue, wanted->len - 1).iteration;
    if (!hardware_choose_for(settings, any->p, last, error))
        return false;
    RunSetup setup = settings->run;
    setup.request.p = any->p;
    /* The end of a test of type 2 gives type 1 as well. */
    setup.request.task =
        (Task){.kind = any->kind, .residue_type = any->kind->has_residue_types ? 2 : 0};
    g_autofree char *spare_dir = own_run_spare_dir(setup.storage.dir, any->p);
    setup.storage.dir = any->kind->has_proof ? spare_dir : setup.storage.dir;
    setup.storage.proof_power = 0;
    setup.request.last_iteration = MIN(last, any->p);
    setup.timing.references = wanted;
    setup.timing.needs_all_references = true;
    setup.observer = show_observer;
    setup.observer.report = collect;
    setup.observer.data = own;
    if (!can_use_folder(&setup, MIN(g_array_index(wanted, Residue, 0).iteration, any->p)))
        setup.storage.dir = NULL;
    signals_defer();
    g_auto(RunOutcome) outcome = run_to_end(&setup);
    if (outcome.state)
        own_run_put_state(own, outcome.state);
    if (!outcome.error && signals_want_stop())
        fail_quietly(&outcome.error, LLCL_ERROR_STOPPED);
    return finish_outcome(&outcome, error);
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

static void show_comparison(const Residue *test, const char *factors, const Comparison *comparison)
{
    const uint32_t p = test->p;
    const PeerResidue *mismatch = comparison->mismatch;
    g_autofree char *shifts = describe_shifts(comparison);
    g_autofree char *text = NULL;
    if (mismatch) {
        g_autofree char *place = comparison_describe_mismatch(comparison);
        text = g_strdup_printf("MISMATCH: %s; %s", place, shifts);
    } else if (comparison->agreed) {
        const bool is_final = comparison->last_agreed >= job_most_iterations(test->kind, p);
        text = g_strdup_printf("%s: %u residue%s, up to iteration %u%s; %s",
                               comparison->imported ? "consistent" : "match", comparison->agreed,
                               comparison->agreed == 1 ? "" : "s", MIN(comparison->last_agreed, p),
                               is_final ? ", the result" : "", shifts);
    } else {
        text = g_strconcat("nothing to compare",
                           !comparison->missing   ? ""
                           : comparison->imported ? ": llcl imported those iterations"
                                                  : ": llcl has no residues at those iterations",
                           NULL);
    }
    g_autofree char *number = task_name_number(p, factors),
                    *rest = comparison_describe_rest(comparison);
    const char *outcome = mismatch               ? "mismatch"
                          : !comparison->agreed  ? "nothing"
                          : comparison->imported ? "consistent"
                                                 : "match";
    const bool knows_shifts = comparison->own_shift >= 0 && comparison->their_shift >= 0;
    output_line(
        json_pack("{ss ss sI ss ss si si si si sb so so so}", "type", "crosscheck", "number",
                  number, "exponent", (json_int_t)p, "worktype", test->kind->name, "verdict",
                  outcome, "agreed", comparison->agreed, "differed", comparison->differed,
                  "not-compared", comparison->missing, "undone", comparison->undone, "imported",
                  comparison->imported != 0, "shifts-differ",
                  knows_shifts ? json_boolean(comparison->own_shift != comparison->their_shift)
                               : json_null(),
                  "last-agreed", iteration_or_null(comparison->last_agreed, p), "first-differed",
                  iteration_or_null(mismatch ? mismatch->residue.iteration : 0, p)),
        "%s%s: %s%s%s", number, test->kind->label, text, rest,
        comparison->missing ? ", which --compute works out" : "");
}

/* The results files of the folder, and their real paths in `paths`. */
static PeerResidues read_own_results(QueueNames names, GHashTable *paths)
{
    PeerResidues results = peer_residues_new();
    g_autoptr(GArray) owners = queue_list(names.dir);
    for (unsigned i = 0; i < owners->len; i++) {
        g_autofree char *name = queue_results_path(names, g_array_index(owners, int, i));
        char *path = os_path_resolve(name);
        if (path && !g_hash_table_contains(paths, path) && file_check_plain(path, NULL)) {
            g_hash_table_add(paths, path);
            peer_file_read(&results, path, &(Unread){0}, NULL);
        } else {
            g_free(path);
        }
    }
    peer_residues_sort(&results);
    return results;
}

static void show_lines(const char *type, const char *path, Unread lines, const char *trouble)
{
    if (lines.count == 0)
        return;
    g_autofree char *name = g_utf8_make_valid(path, -1);
    output_line(json_pack("{ss ss sI sI}", "type", type, "file", name, "lines",
                          (json_int_t)lines.count, "first-line", (json_int_t)lines.first_line),
                "%s: %u line%s not compared, from line %u on: %s", path, lines.count,
                lines.count == 1 ? "" : "s", lines.first_line, trouble);
}

/* A results file may be shared with another program; llcl's lines in it are no second opinion. */
static bool read_theirs(PeerResidues *theirs, const char *name, GHashTable *own_paths,
                        GError **error)
{
    GArray *all = theirs->all;
    const unsigned before = all->len;
    Unread unread;
    if (!peer_file_read(theirs, name, &unread, error))
        return false;
    g_autofree char *path = os_path_resolve(name);
    const bool is_own = path && g_hash_table_contains(own_paths, path);
    unsigned kept = before;
    for (unsigned i = before; i < all->len; i++)
        if (!is_own || !g_array_index(all, PeerResidue, i).is_llcl)
            g_array_index(all, PeerResidue, kept++) = g_array_index(all, PeerResidue, i);
    g_array_set_size(all, kept);
    show_lines("unread", name, unread, "llcl could not read what seems to be a residue there");
    if (kept == before)
        output_noticef("%s has no residues of another run, in any form that llcl knows", name);
    return true;
}

/* Guesses are in the order of their files. */
static void show_unsettled(const GPtrArray *guesses, bool has_computed)
{
    Unread lines = {0};
    for (unsigned i = 0; i < guesses->len; i++) {
        const Guess *guess = guesses->pdata[i];
        if (guess->reading < 0) {
            lines.first_line = lines.count ? lines.first_line : guess->first_line;
            lines.count += guess->lines;
        }
        if (i + 1 < guesses->len && ((Guess *)guesses->pdata[i + 1])->path == guess->path)
            continue;
        g_autofree char *trouble = g_strconcat(
            "the test, iteration or residue type is not stated, and no reading agrees with llcl",
            has_computed ? "; that run may be wrong" : "; --compute works out what llcl lacks",
            NULL);
        show_lines("unsettled", guess->path, lines, trouble);
        lines = (Unread){0};
    }
}

/* An interim residue that names no factors is the same for M and for each of its cofactors. */
static bool names_number(const PeerResidue *peer)
{
    return peer->is_result || peer->factors;
}

/* The factors, or NULL for M itself, of each number that the residues are known to be about. */
static GPtrArray *list_numbers(PeerRange theirs)
{
    GPtrArray *numbers = g_ptr_array_new();
    bool has_certain = false;
    for (const PeerResidue *other = theirs.first; other < theirs.end; other++) {
        if (!peer_residue_is_certain(other))
            continue;
        has_certain = true;
        if (names_number(other) && !g_ptr_array_find(numbers, other->factors, NULL))
            g_ptr_array_add(numbers, (char *)other->factors);
    }
    if (has_certain && numbers->len == 0)
        g_ptr_array_add(numbers, NULL);
    return numbers;
}

static Comparison compare_number(PeerRange theirs, const char *factors, const OwnRun *own)
{
    Comparison comparison = comparison_new();
    for (const PeerResidue *other = theirs.first; other < theirs.end; other++)
        if (!names_number(other) || other->factors == factors)
            comparison_add(&comparison, (PeerRange){other, other + 1}, own);
    if (!comparison.agreed && !comparison.mismatch)
        comparison.imported = imported_iterations(own);
    return comparison;
}

bool crosscheck_command(Settings *settings, char **operands, GError **error)
{
    if (!*operands)
        return fail(error, LLCL_ERROR_USAGE, "give another program's results, logs or checkpoints");
    g_autoptr(GHashTable) own_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(PeerResidues) results = read_own_results(settings_queue_names(settings), own_paths);
    g_auto(PeerResidues) theirs = peer_residues_new();
    for (; *operands; operands++)
        if (!read_theirs(&theirs, *operands, own_paths, error))
            return false;
    peer_residues_sort(&theirs);

    bool has_compared = false, has_mismatch = false;
    const PeerResidue *all = (const PeerResidue *)theirs.all->data;
    for (PeerRange range = {all, all}; range.end < all + theirs.all->len;) {
        const Residue *test = &range.end->residue;
        range = peer_residues_of(&theirs, test->p, test->kind);
        g_auto(OwnRun) own = own_run_read(settings->run.storage.dir, test->p, test->kind, &results);
        if (settings->compute && !compute(settings, range, &own, error))
            return false;
        comparison_settle(range, &own);
        g_autoptr(GPtrArray) numbers = list_numbers(range);
        for (unsigned i = 0; i < numbers->len; i++) {
            const Comparison comparison = compare_number(range, numbers->pdata[i], &own);
            show_comparison(test, numbers->pdata[i], &comparison);
            has_compared |= comparison.agreed > 0;
            has_mismatch |= comparison.mismatch != NULL;
        }
    }
    show_unsettled(theirs.guesses, settings->compute);
    if (!has_compared && !has_mismatch)
        return fail(error, LLCL_ERROR_USAGE, "nothing could be compared");
    return !has_mismatch || fail_quietly(error, LLCL_ERROR_MISMATCH);
}
