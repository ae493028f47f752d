/* The locale is never set: numbers are the same everywhere, and clFFT breaks on a decimal comma. */
#include "cli/arguments.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "os/process.h"

static bool run(char **argv, GError **error)
{
    g_auto(Settings) settings = settings_new();
    g_auto(GStrv) operands = NULL;
    const Command *command = arguments_parse(argv, &settings, &operands, error);
    if (!command)
        return false;
    settings.arguments = argv;
    g_autofree char *results_path =
        queue_results_path(settings_queue_names(&settings), QUEUE_SHARED);
    settings.run.storage.results_path = results_path;
    output_set_json(settings.json);
    if (settings.help)
        arguments_print_help(command);
    else if (settings.version)
        output_line(
            json_pack("{ss ss ss}", "type", "version", "name", "llcl", "version", LLCL_VERSION),
            "llcl " LLCL_VERSION);
    else
        return command->run(&settings, operands, error);
    return true;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    output_init();
    signals_init(output_end_bar);
    os_process_init(argv);
    g_autoptr(GError) error = NULL;
    if (run(argv, &error) && !output_is_intact())
        fail(&error, LLCL_ERROR_FILE, "cannot write to standard output");
    return exit_status(error);
}
