#include "cli/arguments.h"

#include "cli/config_file.h"
#include "cli/suggest.h"
#include "math/exponent.h"

#include <stdio.h>
#include <string.h>

static const Command commands[] = {
    {NULL, COMMAND_TEST, test_command, "EXPONENT",
     "Test 2^EXPONENT-1, as in `llcl M1398269`, or resume"},
    {"run", COMMAND_RUN, run_command, "run", "Work through worktodo.txt, then wait for more"},
    {"add", COMMAND_ADD, add_command, "add WORK...", "Queue exponents or work lines"},
    {"status", COMMAND_STATUS, status_command, "status",
     "Show the workers, the tests and the queue"},
    {"stop", COMMAND_STOP, stop_command, "stop", "Save the jobs and end `llcl run`"},
    {"pause", COMMAND_STEER, pause_command, "pause", "Save the jobs and free the devices"},
    {"resume", COMMAND_STEER, resume_command, "resume", "Go on after a pause"},
    {"skip", COMMAND_STEER, skip_command, "skip EXPONENT",
     "Save a job and move it to the end of its file"},
    {"reload", COMMAND_STEER, reload_command, "reload", "Have `llcl run` read its settings again"},
    {"autoprimenet", COMMAND_AUTOPRIMENET, autoprimenet_command, "autoprimenet [FILE]",
     "Make your AutoPrimeNet send llcl's results"},
    {"crosscheck", COMMAND_CROSSCHECK, crosscheck_command, "crosscheck FILE...",
     "Compare other programs' residues with llcl's"},
    {"import", COMMAND_IMPORT, import_command, "import FILE|DIR",
     "Go on from another program's checkpoint or folder"},
    {"verify", COMMAND_VERIFY, verify_command, "verify PROOF", "Verify a PRP proof"},
    {"bench", COMMAND_BENCH, bench_command, "bench [EXPONENT...]",
     "Time iterations as a test runs them"},
    {"tune", COMMAND_TUNE, tune_command, "tune [EXPONENT...]",
     "Measure plans, and remember the fastest"},
    {"devices", COMMAND_DEVICES, devices_command, "devices",
     "List the devices and whether they can be used"},
    {"selftest", COMMAND_SELFTEST, selftest_command, "selftest",
     "Check that a device computes correctly"},
};

/* An option as it was typed. */
typedef struct {
    const Setting *setting;
    char *text;
} Given;

static void clear_given(void *given)
{
    g_free(((Given *)given)->text);
}

static gboolean collect(const char *option, const char *text, void *list,
                        GError **error G_GNUC_UNUSED)
{
    const Setting *setting = all_settings;
    while (option[1] == '-' ? strcmp(option + 2, setting->name) != 0
                            : option[1] != setting->short_name)
        setting++;
    g_array_append_vals(list, &(Given){setting, g_strdup(text ? text : "true")}, 1);
    return true;
}

/* The first long option that no setting is named for, as a guess at what was meant; or NULL. */
static const char *suggest_option(char **words)
{
    for (; *words; words++) {
        if (g_str_equal(*words, "--fp32"))
            return "no-fp64";
        g_autofree char *name = g_strndup(*words, strcspn(*words, "="));
        const char *typed = name + strspn(name, "-");
        const char *meant = typed > name && strlen(typed) > 1 ? settings_suggest(typed) : NULL;
        if (meant && (!g_str_equal(meant, typed) || typed == name + 1))
            return meant;
    }
    return NULL;
}

static bool fail_with_guess(GError **error, const char *problem, const char *prefix,
                            const char *meant)
{
    return meant ? fail(error, LLCL_ERROR_USAGE, "%s; did you mean %s%s?", problem, prefix, meant)
                 : fail(error, LLCL_ERROR_USAGE, "%s; see `llcl --help`", problem);
}

static bool fail_unknown_command(const char *typed, GError **error)
{
    const char *names[G_N_ELEMENTS(commands)] = {0};
    for (size_t i = 1; i < G_N_ELEMENTS(commands); i++)
        names[i - 1] = commands[i].name;
    g_autofree char *problem =
        g_strdup_printf("\"%s\" is neither a command nor an exponent such as M1398269", typed);
    return fail_with_guess(error, problem, "llcl ", suggest(typed, names));
}

/* GLib would drop the value, and so take --fp64=false for --fp64. */
static bool check_switches(char **words, GError **error)
{
    for (; *words && !g_str_equal(*words, "--"); words++)
        for (const Setting *setting = all_settings; setting->name; setting++) {
            g_autofree char *start = g_strdup_printf("--%s=", setting->name);
            if (!setting->argument && g_str_has_prefix(*words, start))
                return fail(error, LLCL_ERROR_USAGE, "--%s takes no value; see `llcl --help`",
                            setting->name);
        }
    return true;
}

/* Moves the options of *argv to `given`. Texts are taken as bytes, whatever the locale. */
static bool split_options(char ***argv, GArray *given, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    GOptionGroup *group = g_option_group_new("llcl", "", "", given, NULL);
    g_option_context_set_main_group(context, group);
    g_option_context_set_help_enabled(context, false);
    for (const Setting *setting = all_settings; setting->name; setting++) {
        const GOptionEntry entries[] = {
            {setting->name, setting->short_name,
             setting->argument ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
             G_OPTION_ARG_CALLBACK, collect, NULL, NULL},
            G_OPTION_ENTRY_NULL};
        g_option_group_add_entries(group, entries);
    }
    g_autoptr(GError) failure = NULL;
    return g_option_context_parse_strv(context, argv, &failure) ||
           fail_with_guess(error, failure->message, "--",
                           failure->code == G_OPTION_ERROR_UNKNOWN_OPTION ? suggest_option(*argv)
                                                                          : NULL);
}

static bool apply(const GArray *given, const Command *command, Settings *settings, GError **error)
{
    for (unsigned i = 0; i < given->len; i++) {
        const Given *option = &g_array_index(given, Given, i);
        const Setting *setting = option->setting;
        if (!(setting->commands & command->bit))
            return fail(error, LLCL_ERROR_USAGE, "`llcl %s` has no option --%s", command->usage,
                        setting->name);
        if (!setting->parse(setting, settings, option->text, error)) {
            g_prefix_error(error, "bad value for --%s: ", setting->name);
            return false;
        }
    }
    return true;
}

const Command *arguments_parse(char **argv, Settings *settings, char ***operands, GError **error)
{
    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GArray) given = g_array_new(false, false, sizeof(Given));
    g_array_set_clear_func(given, clear_given);
    if (!check_switches(words, error) || !split_options(&words, given, error))
        return NULL;

    settings->help = g_strcmp0(words[1], "help") == 0;
    char **rest = words + 1 + settings->help;
    const Command *command = &commands[0];
    for (size_t i = 1; i < G_N_ELEMENTS(commands) && *rest; i++)
        if (g_str_equal(*rest, commands[i].name))
            command = &commands[i];
    rest += command->name != NULL;
    rest += g_strcmp0(*rest, "--") == 0;
    *operands = g_strdupv(rest);
    if (!command->name && *rest && !exponent_is_meant(*rest)) {
        fail_unknown_command(*rest, error);
        return NULL;
    }

    /* The options say where the file is, and then override it. */
    if (!apply(given, command, settings, error))
        return NULL;
    /* A mistake in the file must not keep anyone from stopping the daemon. */
    if (settings->help || settings->version || command->bit & (COMMAND_STOP | COMMAND_STEER))
        return command;
    return config_file_load(settings, settings->config, settings->run.storage.dir, error) &&
                   apply(given, command, settings, error)
               ? command
               : NULL;
}

void arguments_print_help(const Command *command)
{
    printf("Usage:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (command == &commands[i] || !command->name)
            printf("  llcl %-20s %s\n", commands[i].usage, commands[i].summary);

    printf("\nOptions%s:\n",
           command->name ? "" : " for a test (`llcl COMMAND --help` lists a command's)");
    for (const Setting *setting = all_settings; setting->name; setting++) {
        g_autofree char *names = g_strdup_printf("%c%c%c --%s %s", setting->short_name ? '-' : ' ',
                                                 setting->short_name ? setting->short_name : ' ',
                                                 setting->short_name ? ',' : ' ', setting->name,
                                                 setting->argument ? setting->argument : "");
        if (setting->commands & command->bit)
            printf("  %-23s %s\n", names, setting->help);
    }
}
