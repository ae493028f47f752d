/* llcl EXPONENT */
#include "cli/against.h"
#include "cli/commands.h"
#include "cli/hardware.h"
#include "cli/journal.h"
#include "cli/output.h"
#include "cli/restart.h"
#include "cli/show.h"
#include "cli/signals.h"
#include "daemon/hook.h"
#include "daemon/survey.h"
#include "engine/batch_size.h"
#include "math/exponent.h"
#include "peers/foreign_folder.h"
#include "peers/progress_file.h"
#include "store/folder.h"
#include "store/proof_store.h"

/* Someone who moves from another program may expect its save to be used. */
static void mention_import(const RunSetup *setup)
{
    const char *dir = setup->storage.dir;
    const uint32_t p = setup->request.p;
    const JobKind *kind = setup->request.task.kind;
    g_autoptr(Checkpoint) own = folder_peek(dir, p, kind, false);
    g_autoptr(GPtrArray) saves =
        own || !kind->check_import ? NULL : foreign_folder_saves(dir, p, NULL);
    if (!saves || saves->len == 0)
        return;
    /* PRPLL's sort by iteration, and the others' newest comes before its backups. */
    const char *first = saves->pdata[0];
    const bool is_numbered = g_str_has_suffix(first, ".ll") || g_str_has_suffix(first, ".prp");
    const char *path = saves->pdata[is_numbered ? saves->len - 1 : 0];
    output_noticef("this test does its own work; to go on from %s instead, stop it and run "
                   "`llcl import --fresh %s`",
                   path, path);
}

typedef struct {
    Against *against;
    const char *progress_dir; /* Where AutoPrimeNet looks for the test's progress, or NULL. */
    bool has_bar;
} Readers;

static void start(const Checkpoint *from, const Plan *plan, void *data)
{
    show_observer.started(from, plan, data);
    journal_start(from);
}

/* Several workers would draw over each other's bar. */
static void advance(const Progress *progress, void *data)
{
    if (((const Readers *)data)->has_bar)
        output_bar(progress, data);
    journal_progress(progress);
}

static void report(const Progress *progress, void *data)
{
    const Readers *readers = data;
    show_report(progress);
    against_note(readers->against, &progress->residue);
    if (readers->progress_dir)
        progress_file_write(readers->progress_dir, progress);
}

bool run_test(Settings *settings, bool is_for_autoprimenet, GError **error)
{
    RunSetup *setup = &settings->run;
    g_auto(Against) against = {0};
    Readers readers = {&against, is_for_autoprimenet ? setup->storage.dir : NULL,
                       setup->storage.workers <= 1};
    setup->observer.started = start;
    setup->observer.progress = advance;
    setup->observer.report = report;
    setup->observer.data = &readers;
    const uint32_t iterations =
        MIN(setup->request.last_iteration, task_iterations(&setup->request.task, setup->request.p));
    /* A folder made anew would be in the way of the one that this test waits for. */
    const bool may_prove =
        setup->storage.dir && setup->request.task.kind->has_proof &&
        (setup->request.fresh ||
         proof_store_check_place((ProofStore){setup->storage.dir, setup->request.p}, NULL));
    if ((may_prove && !settings_open_proof_dir(settings, error)) ||
        !against_begin(&against, settings, error) ||
        !hardware_choose_for(settings, setup->request.p, iterations, error))
        return false;
    if (setup->storage.dir)
        mention_import(setup);
    if (setup->hardware.polite)
        output_noticef(
            "polite: the device gets %d ms of work at a time and then %d ms of rest, which "
            "costs at least %d%% of its speed",
            POLITE_BATCH_US / 1000, POLITE_PAUSE_US / 1000,
            100 * POLITE_PAUSE_US / (POLITE_BATCH_US + POLITE_PAUSE_US));

    signals_defer();
    g_auto(RunOutcome) outcome = run_to_end(setup);
    output_end_bar();
    journal_end(&outcome);
    /* A queue starts a new process by itself. */
    if (outcome.device_lost && outcome.state && !signals_received() &&
        !setup->request.is_assignment)
        restart_process(settings, outcome.state->iteration, outcome.error->message);

    const bool agrees = against_end(&against, outcome.state) || setup->request.is_assignment;
    if (outcome.end == RUN_FINISHED && !is_prime(setup->request.p))
        show_composite_exponent(setup->request.p);
    else if (outcome.end == RUN_FINISHED)
        show_result(outcome.state, setup->storage.dir);
    else if (outcome.end == RUN_STOPPED && !outcome.error && setup->storage.dir)
        output_noticef("stopped M%u at iteration %u; %s", setup->request.p,
                       checkpoint_reach(outcome.state),
                       setup->request.is_assignment ? "the job is saved"
                                                    : "the same command goes on from there");
    if (!outcome.error && (outcome.end == RUN_STOPPED || !agrees))
        fail_quietly(&outcome.error,
                     outcome.end == RUN_STOPPED ? LLCL_ERROR_STOPPED : LLCL_ERROR_MISMATCH);
    if (!finish_outcome(&outcome, error))
        return false;
    if (setup->request.is_assignment)
        progress_file_remove(setup->storage.dir, setup->request.p);
    if (setup->storage.dir && outcome.end == RUN_FINISHED)
        survey_trim(setup->storage.dir, settings->keep_finished);
    return true;
}

bool test_command(Settings *settings, char **operands, GError **error)
{
    RunSetup *setup = &settings->run;
    if (*operands && !exponent_parse(*operands, &setup->request.p, error))
        return false;
    if (g_strv_length(operands) != 1)
        return fail(error, LLCL_ERROR_USAGE,
                    "give one exponent, as in `llcl M1398269`; see `llcl --help`");
    if (!is_prime(setup->request.p) && setup->request.last_iteration == TO_THE_END) {
        show_composite_exponent(setup->request.p);
        return true;
    }
    setup->request.task.kind = settings_kind(settings, setup->request.p);
    setup->request.fresh &= !restart_has_happened();
    setup->observer = show_observer;
    journal_set_hook(settings->hook, setup->storage.dir, NULL);
    journal_open((Journal){.send = hook_send, .p = setup->request.p});
    if (!is_prime(setup->request.p)) {
        output_noticef("the exponent %u is not prime, so this run saves nothing", setup->request.p);
        setup->storage.dir = NULL;
    }
    return run_test(settings, false, error);
}
