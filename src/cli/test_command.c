/* llcl EXPONENT */
#include "cli/against.h"
#include "cli/commands.h"
#include "cli/hardware.h"
#include "cli/output.h"
#include "cli/restart.h"
#include "cli/show.h"
#include "cli/signals.h"
#include "driver/pace.h"
#include "store/exponent.h"

/* Someone who moves from CUDALucas may expect its checkpoint to be used. */
static void mention_import(const TestOptions *options)
{
    g_autofree char *name = g_strdup_printf("c%u", options->p);
    g_autofree char *path = g_build_filename(options->dir, name, NULL);
    g_autoptr(Checkpoint) own = folder_peek(options->dir, options->p, TEST_LL, false);
    if (options->task.kind == TEST_LL && !own && g_file_test(path, G_FILE_TEST_EXISTS))
        output_noticef("this test does its own work; to go on from %s instead, stop it and run "
                       "`llcl import --fresh %s`",
                       path, path);
}

void note_report(const Progress *progress)
{
    show_report(progress);
    against_note(&progress->residue);
}

int run_test(Settings *settings, GError **error)
{
    const TestOptions *options = &settings->test;
    const uint32_t iterations =
        MIN(options->last_iteration, task_iterations(&options->task, options->p));
    if (!against_begin(settings, error) ||
        !hardware_choose_for(settings, options->p, iterations, error))
        return STATUS_USAGE;
    if (options->dir)
        mention_import(options);
    if (options->polite)
        output_noticef(
            "polite: the device gets %d ms of work at a time and then %d ms of rest, which "
            "costs at least %d%% of its speed",
            POLITE_BATCH_US / 1000, POLITE_PAUSE_US / 1000,
            100 * POLITE_PAUSE_US / (POLITE_BATCH_US + POLITE_PAUSE_US));

    signals_defer();
    g_auto(TestOutcome) outcome = test_run(options);
    output_end_bar();
    /* A queue starts a new process by itself. */
    if (outcome.device_lost && outcome.state && !signals_received() && !options->is_assignment)
        restart_process(settings, outcome.state->iteration, outcome.error->message);

    const bool agrees = against_end(outcome.state) || options->is_assignment;
    if (outcome.end == TEST_FINISHED && !is_prime(options->p))
        show_composite_exponent(options->p);
    else if (outcome.end == TEST_FINISHED)
        show_verdict(outcome.state, options->dir);
    else if (outcome.end == TEST_STOPPED && !outcome.error && options->dir)
        output_noticef("stopped M%u at iteration %u; the same command goes on from there",
                       options->p, checkpoint_reach(outcome.state));
    const int status = outcome.end == TEST_STOPPED ? STATUS_SIGNAL + signals_received()
                       : agrees                    ? STATUS_DONE
                                                   : STATUS_MISMATCH;
    return finish_outcome(&outcome, status, error);
}

int test_command(Settings *settings, char **operands, GError **error)
{
    TestOptions *options = &settings->test;
    if (*operands && !exponent_parse(*operands, &options->p, error))
        return STATUS_USAGE;
    if (g_strv_length(operands) != 1)
        return fail(error, LLCL_ERROR_USAGE,
                    "give one exponent, as in `llcl M1398269`; see `llcl --help`");
    if (!is_prime(options->p) && options->last_iteration == TEST_TO_THE_END) {
        show_composite_exponent(options->p);
        return STATUS_DONE;
    }
    /* M2 is the base of the PRP test. */
    options->task.kind = settings->prp && options->p > 2 ? TEST_PRP : TEST_LL;
    options->fresh &= !restart_has_happened();
    options->observer =
        (Observer){output_notice, show_start, output_bar, note_report, output_is_waiting};
    options->should_stop = signals_want_stop;
    g_autofree char *results_path =
        queue_results_path(settings_queue_names(settings), QUEUE_SHARED);
    options->results_path = results_path;
    if (!is_prime(options->p)) {
        output_noticef("the exponent %u is not prime, so this run saves nothing", options->p);
        options->dir = NULL;
    }
    return run_test(settings, error);
}
