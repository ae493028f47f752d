/* The locale is never set: numbers are the same everywhere, and clFFT breaks on a decimal comma. */
#include "cli/arguments.h"
#include "cli/output.h"
#include "cli/restart.h"
#include "cli/signals.h"

static int run(char **argv, GError **error)
{
    g_auto(Settings) settings = settings_new();
    g_auto(GStrv) operands = NULL;
    const Command *command = arguments_parse(argv, &settings, &operands, error);
    if (!command)
        return STATUS_USAGE;
    output_set_json(settings.json);
    if (settings.help)
        arguments_print_help(command);
    else if (settings.version)
        output_line(
            json_pack("{ss ss ss}", "type", "version", "name", "llcl", "version", LLCL_VERSION),
            "llcl " LLCL_VERSION);
    else
        return command->run(&settings, operands, error);
    return STATUS_DONE;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    output_init();
    signals_init();
    restart_init(argv);
    g_autoptr(GError) error = NULL;
    const int status = run(argv, &error);
    if (!error && status == STATUS_DONE && !output_is_intact())
        fail(&error, LLCL_ERROR_FILE, "cannot write to standard output");
    return error ? report_error(error) : status;
}
