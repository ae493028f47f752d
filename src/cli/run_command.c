/* llcl run: the daemon, and the process that it starts for each job. */
#include "base/file.h"
#include "cli/against.h"
#include "cli/commands.h"
#include "cli/config_file.h"
#include "cli/hardware.h"
#include "cli/output.h"
#include "cli/show.h"
#include "cli/signals.h"
#include "daemon/child.h"
#include "daemon/daemon.h"
#include "engine/kinds.h"
#include "engine/lengths.h"
#include "os/signals.h"
#include "planning/planning.h"

/* A job's process starts in the work folder, so it is told the whole path of --against. */
#define AGAINST_VARIABLE "LLCL_AGAINST"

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

static bool run_job(Settings *settings, const ChildOrders *orders, GError **error)
{
    RunSetup *setup = &settings->run;
    setup->storage.dir = ".";
    settings->against = g_getenv(AGAINST_VARIABLE);
    const QueueNames names = settings_queue_names(settings);
    g_autofree char *work_path = queue_work_path(names, orders->queue);
    g_autofree char *results_path = queue_results_path(names, orders->queue);
    output_set_worker((int)orders->worker);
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
    if (orders->workers > 1)
        setup->observer.progress = NULL;
    take_length(settings, &orders->job);

    if (run_test(settings, orders->queue != QUEUE_SHARED, error))
        return true;
    /* The daemon is not to try again. */
    if (error_is(*error, LLCL_ERROR_MEMORY))
        (*error)->code = LLCL_ERROR_USAGE;
    return false;
}

/* An index would change if another card dropped out of the list. */
static char *device_text(const GpuDevice *device)
{
    return !device || device->portable.is_cpu ? g_strdup("cpu")
           : gpu_is_found_by_address(hardware_devices(), device)
               ? g_strdup(device->pci)
               : g_strdup_printf("%u", device->index);
}

static char **job_environment(const Settings *settings)
{
    char **environment = config_file_pass_on(settings);
    if (!settings->against)
        return g_environ_unsetenv(environment, AGAINST_VARIABLE);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *path = g_build_filename(g_path_is_absolute(settings->against) ? "" : here,
                                             settings->against, NULL);
    return g_environ_setenv(environment, AGAINST_VARIABLE, path, true);
}

/* From inside, the daemon and its jobs follow the folder wherever it is moved. A new one has no
 * work, so it is made only for a daemon that waits for some. */
static bool enter_folder(Settings *settings, GError **error)
{
    const char *dir = settings->run.storage.dir;
    if (!settings->once && !g_file_test(dir, G_FILE_TEST_IS_DIR)) {
        if (!file_make_dir(dir, 0777, error))
            return false;
        output_noticef("made the work folder %s", dir);
    }
    settings->run.storage.dir = ".";
    return file_check_links(dir, error) && file_enter_dir(dir, "enter the work folder", error);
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
    g_auto(Against) against = {0};
    if (settings->against && !against_read(&against, settings->against, error))
        return false;
    signals_defer();
    g_autoptr(GPtrArray) devices = hardware_choose_all(settings, error);
    if (!devices)
        return false;
    g_auto(GStrv) texts = g_new0(char *, devices->len + 1);
    g_auto(GStrv) names = g_new0(char *, devices->len + 1);
    for (unsigned i = 0; i < devices->len; i++) {
        const GpuDevice *device = devices->pdata[i];
        texts[i] = device_text(device);
        names[i] = g_strdup(device ? device->name : "CPU");
    }
    g_auto(GStrv) environment = job_environment(settings);
    if (!enter_folder(settings, error))
        return false;
    return daemon_run(&(DaemonOptions){settings_queue_names(settings), texts, names,
                                       settings->arguments, environment, settings->once,
                                       settings->run.checks.watchdog_us, output_notice,
                                       output_set_worker, signals_want_stop},
                      error) &&
           /* Nobody asked for this stop, so it must not pass for success. */
           (!os_signal_is_no_reader(signals_received()) || fail_quietly(error, LLCL_ERROR_STOPPED));
}
