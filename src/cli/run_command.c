/* llcl run: the daemon, and the process that it starts for each job. */
#include "cli/commands.h"
#include "cli/hardware.h"
#include "cli/journal.h"
#include "cli/output.h"
#include "cli/serve.h"
#include "cli/show.h"
#include "cli/signals.h"
#include "daemon/child.h"
#include "daemon/queue.h"
#include "engine/kinds.h"
#include "engine/lengths.h"
#include "peers/autoprimenet.h"
#include "planning/planning.h"

static bool beat_and_ask(void)
{
    child_beat();
    return signals_want_stop();
}

/* Another program's length is taken only where llcl uses doubles too, and it is safe for them. */
static void take_length(Settings *settings, const Job *job)
{
    Hardware *hardware = &settings->run.hardware;
    const Plan doubles = {.engine =
                              hardware->engine == &clfft_engine ? &clfft_engine : &fused_engine};
    const uint32_t length = job->length ? length_at_least(&doubles, job->length) : 0;
    if (length && planning_wants_device(job->p, hardware) &&
        length_max_exponent(&doubles, length) >= job->p && hardware_choose(settings, NULL) &&
        !planning_numbers(job->p, hardware).single)
        hardware->length = length;
}

static void open_job_journal(const ChildOrders *orders)
{
    g_auto(AutoPrimeNet) client = autoprimenet_look(".");
    g_autofree char *path = orders->queue != QUEUE_SHARED || client.is_per_worker
                                ? autoprimenet_log_path(".", (int)orders->worker)
                                : NULL;
    journal_open((Journal){".", path, child_send, orders->job.p});
}

static bool run_job(Settings *settings, const ChildOrders *orders, GError **error)
{
    RunSetup *setup = &settings->run;
    setup->storage.dir = ".";
    settings->against = g_getenv(AGAINST_VARIABLE);
    const QueueNames names = settings_queue_names(settings);
    g_autofree char *work_path = queue_work_path(names, orders->queue);
    g_autofree char *results_path = queue_destination(names, orders->queue);
    output_set_worker((int)orders->worker);
    open_job_journal(orders);
    settings->device = orders->device;
    setup->request.p = orders->job.p;
    setup->request.task = orders->job.task;
    setup->request.is_assignment = true;
    setup->storage.worker = (int)orders->worker;
    setup->storage.workers = orders->workers;
    setup->storage.work_path = work_path;
    setup->storage.results_path = results_path;
    setup->observer = show_observer;
    setup->observer.should_stop = beat_and_ask;
    take_length(settings, &orders->job);

    if (run_test(settings, orders->queue != QUEUE_SHARED, error))
        return true;
    /* The daemon is not to try again. */
    if (error_is(*error, LLCL_ERROR_MEMORY))
        (*error)->code = LLCL_ERROR_USAGE;
    return false;
}

bool run_command(Settings *settings, char **operands, GError **error)
{
    output_make_optional();
    ChildOrders orders;
    if (child_read_orders(&orders))
        return run_job(settings, &orders, error);
    if (*operands)
        return fail(
            error, LLCL_ERROR_USAGE,
            "`llcl run` takes no \"%s\"; `llcl add` queues work, and --worktodo names the file",
            *operands);
    return serve_queue(settings, error);
}
