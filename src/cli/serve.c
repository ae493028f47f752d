#include "cli/serve.h"

#include "base/file.h"
#include "cli/against.h"
#include "cli/arguments.h"
#include "cli/config_file.h"
#include "cli/hardware.h"
#include "cli/journal.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "daemon/daemon.h"
#include "daemon/hook.h"
#include "os/process.h"
#include "os/signals.h"

/* An index would change if another card dropped out of the list. */
static char *device_text(const GpuDevice *device)
{
    return !device || device->portable.is_cpu ? g_strdup("cpu")
           : gpu_is_found_by_address(hardware_devices(), device)
               ? g_strdup(device->pci)
               : g_strdup_printf("%u", device->index);
}

/* The daemon's options, and what they come from. */
typedef struct Setup {
    DaemonOptions options; /* First, so that they lead back to this. */
    Settings *settings;
    const char *start_dir; /* What paths on the command line start from. Interned. */
    bool has_begun;
    struct Setup *reloaded; /* The next that was read, or NULL. */
} Setup;

static void free_device(void *data)
{
    DaemonDevice *device = data;
    g_free(device->text);
    g_free(device);
}

static void setup_clear(Setup *setup)
{
    g_clear_pointer(&setup->options.devices, g_ptr_array_unref);
    g_clear_pointer(&setup->options.environment, g_strfreev);
}

static void free_reloaded(Setup *setup)
{
    while (setup) {
        g_autofree Setup *freed = setup;
        setup_clear(freed);
        settings_clear(freed->settings);
        g_free(freed->settings);
        setup = freed->reloaded;
    }
}

static char *from_start(const Setup *setup, const char *path)
{
    return g_build_filename(g_path_is_absolute(path) ? "" : setup->start_dir, path, NULL);
}

static char **job_environment(const Setup *setup)
{
    char **environment = config_file_pass_on(setup->settings);
    if (!setup->settings->against)
        return g_environ_unsetenv(environment, AGAINST_VARIABLE);
    g_autofree char *path = from_start(setup, setup->settings->against);
    return g_environ_setenv(environment, AGAINST_VARIABLE, path, true);
}

static void open_journal(const Setup *setup)
{
    const char *dir = setup->settings->run.storage.dir;
    journal_open((Journal){.dir = dir, .send = hook_send});
    journal_set_hook(setup->settings->hook, dir, setup->start_dir);
}

static void begin(const DaemonOptions *options)
{
    Setup *setup = (Setup *)options;
    setup->has_begun = true;
    open_journal(setup);
    g_autofree char *text = g_strdup_printf(
        "llcl " LLCL_VERSION " is running, as process %d, with %u worker%s", os_process_id(),
        options->devices->len, options->devices->len == 1 ? "" : "s");
    g_autoptr(GError) failure = NULL;
    if (!journal_note(text, &failure))
        output_noticef(TROUBLE "warning: %s; the work goes on without a log", failure->message);
}

static void name_job(int worker, uint32_t p)
{
    output_set_worker(worker);
    journal_set_exponent(p);
}

static const DaemonOptions *reload(const DaemonOptions *options, GError **error);

static bool choose_options(Setup *setup, GError **error)
{
    const Settings *settings = setup->settings;
    g_autoptr(GPtrArray) chosen = hardware_choose_all(settings, error);
    if (!chosen)
        return false;
    GPtrArray *devices = g_ptr_array_new_with_free_func(free_device);
    for (unsigned i = 0; i < chosen->len; i++) {
        const GpuDevice *card = chosen->pdata[i];
        const DaemonDevice device = {device_text(card), card ? card->name : "CPU",
                                     card ? card->pci : NULL};
        g_ptr_array_add(devices, g_memdup2(&device, sizeof device));
    }
    setup->options = (DaemonOptions){.names = {".", settings->worktodo, settings->results},
                                     .devices = devices,
                                     .arguments = settings->arguments,
                                     .environment = job_environment(setup),
                                     .once = settings->once,
                                     .watchdog_us = settings->run.checks.watchdog_us,
                                     .line_grace_us = settings->line_grace_us,
                                     .notice = output_notice,
                                     .name_job = name_job,
                                     .should_stop = signals_want_stop,
                                     .started = begin,
                                     .reload = reload};
    return true;
}

/* The same command line, as it would be typed in the work folder. */
static bool parse_again(Settings *settings, const Setup *old, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **word = old->settings->arguments; *word; word++)
        if (!g_str_equal(*word, "--"))
            g_strv_builder_add(builder, *word);
    g_autofree char *config = old->settings->config ? from_start(old, old->settings->config) : NULL;
    g_strv_builder_add_many(builder, "--dir", ".", config ? "--config" : NULL, config, NULL);
    g_auto(GStrv) words = g_strv_builder_end(builder), operands = NULL;
    settings->arguments = old->settings->arguments;
    return arguments_parse(words, settings, &operands, error);
}

static bool check_work_file(const Settings *settings, GError **error)
{
    g_autofree char *path = queue_work_path(settings_queue_names(settings), QUEUE_SHARED);
    g_autoptr(WorkList) list = work_file_read(path, error);
    return list;
}

static const DaemonOptions *reload(const DaemonOptions *options, GError **error)
{
    Setup *last = (Setup *)options, *setup = g_new(Setup, 1);
    *setup = (Setup){.settings = g_new(Settings, 1), .start_dir = last->start_dir};
    *setup->settings = settings_new();
    if (!parse_again(setup->settings, last, error) || !choose_options(setup, error) ||
        !settings_open_proof_dir(setup->settings, error) ||
        !check_work_file(setup->settings, error)) {
        free_reloaded(setup);
        return NULL;
    }
    while (last->reloaded)
        last = last->reloaded;
    last->reloaded = setup;
    return &setup->options;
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
    if (!file_check_links(dir, error) || !file_enter_dir(dir, "enter the work folder", error))
        return false;
    settings->run.storage.dir = ".";
    return true;
}

bool serve_queue(Settings *settings, GError **error)
{
    g_auto(Against) against = {0};
    if (settings->against && !against_read(&against, settings->against, error))
        return false;
    signals_defer();
    g_autofree char *start_dir = g_get_current_dir();
    Setup setup = {.settings = settings, .start_dir = g_intern_string(start_dir)};
    const bool served = choose_options(&setup, error) && enter_folder(settings, error) &&
                        settings_open_proof_dir(settings, error) &&
                        daemon_run(&setup.options, error);
    if (served)
        journal_note("llcl has stopped", NULL);
    /* The log and the hook hear of a failure to start too, unless it is that another daemon runs.
     */
    else if (!setup.has_begun && !error_is(*error, LLCL_ERROR_BUSY))
        open_journal(&setup);
    setup_clear(&setup);
    free_reloaded(setup.reloaded);
    /* Nobody asked for this stop, so it must not pass for success. */
    return served &&
           (!os_signal_is_no_reader(signals_received()) || fail_quietly(error, LLCL_ERROR_STOPPED));
}
