#include "cli/settings.h"

#include "base/text.h"
#include "engine/lengths.h"

#include <libconfig.h>
#include <stddef.h>
#include <string.h>

#define MAX_CONFIG_BYTES (1 << 20)
#define MINUTE_US ((int64_t)60 * G_USEC_PER_SEC)

#define FIELD(type) G_STRUCT_MEMBER(type, settings, setting->offset)

/* Every parser has the same parameters, and few need them all. */
#define PARSER(name)                                                                               \
    static bool name(const Setting *setting G_GNUC_UNUSED, Settings *settings, const char *text,   \
                     GError **error)

static bool parse_truth(const char *text, bool *value, GError **error)
{
    *value = g_ascii_strcasecmp(text, "true") == 0;
    return *value || g_ascii_strcasecmp(text, "false") == 0 ||
           fail(error, LLCL_ERROR_USAGE, "\"%s\" is neither true nor false", text);
}

static bool is_auto(const char *text)
{
    return g_ascii_strcasecmp(text, "auto") == 0;
}

PARSER(parse_switch)
{
    return parse_truth(text, &FIELD(bool), error);
}

PARSER(parse_text)
{
    FIELD(const char *) = g_string_chunk_insert(settings->strings, text);
    return *text || fail(error, LLCL_ERROR_USAGE, "it cannot be empty");
}

PARSER(parse_device)
{
    settings->device = NULL;
    return is_auto(text) || parse_text(setting, settings, text, error);
}

PARSER(parse_name)
{
    if (!g_utf8_validate(text, -1, NULL) || strlen(text) > 200)
        return fail(error, LLCL_ERROR_USAGE, "it must be at most 200 bytes of UTF-8");
    return parse_text(setting, settings, text, error);
}

PARSER(parse_count)
{
    return text_parse_count(text, 1, UINT32_MAX - 1, &FIELD(uint32_t), error);
}

PARSER(parse_count_or_auto)
{
    FIELD(uint32_t) = 0;
    return is_auto(text) || parse_count(setting, settings, text, error);
}

PARSER(parse_shift)
{
    return text_parse_count(text, 0, MAX_EXPONENT - 1, &settings->test.shift, error);
}

PARSER(parse_local_memory)
{
    settings->test.hardware.local_kib = 0;
    return is_auto(text) ||
           text_parse_count(text, 8, 1 << 20, &settings->test.hardware.local_kib, error);
}

PARSER(parse_duration)
{
    return text_parse_duration(text, &FIELD(int64_t), error);
}

PARSER(parse_checkpoint)
{
    settings->test.save_every = 0;
    if (*text && g_ascii_isalpha(text[strlen(text) - 1]))
        return text_parse_duration(text, &settings->test.save_interval_us, error);
    return text_parse_count(text, 1, UINT32_MAX, &settings->test.save_every, error);
}

PARSER(parse_length)
{
    settings->test.hardware.length = 0;
    return is_auto(text) || length_parse(text, &settings->test.hardware.length, error);
}

PARSER(parse_engine)
{
    for (EngineKind kind = 0; kind < N_ENGINE_KINDS; kind++) {
        settings->test.hardware.engine = kind;
        if (g_ascii_strcasecmp(text, engine_names[kind]) == 0)
            return true;
    }
    return fail(error, LLCL_ERROR_USAGE, "\"%s\" is not one of auto, fused, clfft and gmp", text);
}

PARSER(parse_validate)
{
    bool wanted = false;
    if (!is_auto(text) && !parse_truth(text, &wanted, error))
        return false;
    wanted ^= g_str_has_prefix(setting->name, "no-");
    settings->test.validation = is_auto(text) ? VALIDATE_AUTO
                                : wanted      ? VALIDATE_ALWAYS
                                              : VALIDATE_NEVER;
    return true;
}

#define AT(field) offsetof(Settings, field)
#define TEST COMMAND_TEST
#define RUNS (COMMAND_TEST | COMMAND_BENCH)
#define COMPUTES (RUNS | COMMAND_SELFTEST)
#define ALL (COMPUTES | COMMAND_DEVICES)

const Setting all_settings[] = {
    {"dir", 0, ALL, false, parse_text, AT(test.dir), "DIR", "Keep results and checkpoints in DIR"},
    {"config", 0, ALL, false, parse_text, AT(config), "FILE", "Read settings from FILE"},
    {"device", 'd', COMPUTES, true, parse_device, AT(device), "D",
     "An index from `llcl devices`, a PCI address, or cpu"},
    {"engine", 0, COMPUTES, true, parse_engine, 0, "E", "auto, fused, clfft or gmp"},
    {"fft", 'f', RUNS, true, parse_length, 0, "N", "Start with this length: 73728, 72K, 7.5M"},
    {"iters", 0, RUNS, false, parse_count, AT(test.last_iteration), "N",
     "Stop after iteration N, with no result"},
    {"shift", 0, RUNS, false, parse_shift, 0, "N", "Start with this shift, not a random one"},
    {"fresh", 0, TEST, false, parse_switch, AT(test.fresh), NULL,
     "Set the checkpoints aside and start over"},
    {"validate", 0, RUNS, true, parse_validate, 0, NULL,
     "Run GMP in step and compare whole residues"},
    {"no-validate", 0, RUNS, false, parse_validate, 0, NULL, "Do not, even for a small exponent"},
    {"report", 'x', TEST, true, parse_count_or_auto, AT(test.report_every), "N",
     "Print a residue every N iterations"},
    {"checkpoint", 'c', TEST, true, parse_checkpoint, 0, "N",
     "Save every N iterations, or every 30s, 10m, 1h"},
    {"keep", 0, TEST, true, parse_count, AT(test.keep), "N", "Keep the last N checkpoints"},
    {"jacobi", 0, TEST, true, parse_duration, AT(test.jacobi_interval_us), "TIME",
     "Jacobi-check a checkpoint this often"},
    {"watchdog", 0, RUNS, true, parse_duration, AT(test.watchdog_us), "TIME",
     "Treat a device that is silent so long as hung"},
    {"portable", 0, COMPUTES, true, parse_switch, AT(test.hardware.portable), NULL,
     "Use nothing beyond OpenCL 1.2"},
    {"local-memory", 0, COMPUTES, true, parse_local_memory, 0, "KIB",
     "Use at most this much local memory"},
    {"user", 0, TEST, true, parse_name, AT(test.user), "NAME",
     "The PrimeNet user to name in results"},
    {"computer", 0, TEST, true, parse_name, AT(test.computer), "NAME",
     "The computer to name in results"},
    {"minutes", 0, COMMAND_SELFTEST, false, parse_count, AT(minutes), "N",
     "Add a burn-in and a memory test"},
    {"json", 0, ALL, false, parse_switch, AT(json), NULL, "Print one JSON object a line"},
    {"help", 'h', ALL, false, parse_switch, AT(help), NULL, "Show this help"},
    {"version", 0, ALL, false, parse_switch, AT(version), NULL, "Show the version"},
    {0},
};

Settings settings_new(void)
{
    GStringChunk *strings = g_string_chunk_new(256);
    g_autofree char *cache_dir = g_build_filename(g_get_user_cache_dir(), "llcl", NULL);
    return (Settings){.strings = strings,
                      .test = {.dir = ".",
                               .hardware.cache_dir = g_string_chunk_insert(strings, cache_dir),
                               .shift = TEST_RANDOM_SHIFT,
                               .last_iteration = TEST_TO_THE_END,
                               .save_interval_us = 10 * MINUTE_US,
                               .jacobi_interval_us = 60 * MINUTE_US,
                               .watchdog_us = 5 * MINUTE_US,
                               .keep = 3}};
}

void settings_clear(Settings *settings)
{
    g_string_chunk_free(settings->strings);
}

/* The value as it would be typed on the command line, or NULL for a kind that no setting has. */
static char *value_text(const config_setting_t *value)
{
    switch (config_setting_type(value)) {
    case CONFIG_TYPE_STRING:
        return g_strdup(config_setting_get_string(value));
    case CONFIG_TYPE_BOOL:
        return g_strdup(config_setting_get_bool(value) ? "true" : "false");
    case CONFIG_TYPE_INT:
    case CONFIG_TYPE_INT64:
        return g_strdup_printf("%lld", config_setting_get_int64(value));
    default:
        return NULL;
    }
}

static bool apply_value(Settings *settings, const config_setting_t *value, GError **error)
{
    const char *name = config_setting_name(value);
    const Setting *setting = all_settings;
    while (setting->name && g_ascii_strcasecmp(setting->name, name) != 0)
        setting++;
    if (!setting->name)
        return fail(error, LLCL_ERROR_USAGE, "unknown setting \"%s\"", name);
    if (!setting->in_config)
        return fail(error, LLCL_ERROR_USAGE, "\"%s\" can only be given as the option --%s", name,
                    setting->name);
    g_autofree char *text = value_text(value);
    if (text ? setting->parse(setting, settings, text, error)
             : fail(error, LLCL_ERROR_USAGE,
                    "it must be a whole number, true, false or quoted text"))
        return true;
    g_prefix_error(error, "bad value for %s: ", name);
    return false;
}

static bool apply_text(Settings *settings, config_t *config, const char *path, const char *text,
                       GError **error)
{
    if (!config_read_string(config, text))
        return fail(error, LLCL_ERROR_USAGE, "%s:%d: %s; a line looks like: engine = \"fused\";",
                    config_error_file(config) ? config_error_file(config) : path,
                    config_error_line(config), config_error_text(config));
    const config_setting_t *value;
    for (unsigned i = 0; (value = config_setting_get_elem(config_root_setting(config), i)); i++) {
        if (!apply_value(settings, value, error)) {
            const char *included = config_setting_source_file(value);
            g_prefix_error(error, "%s:%u: ", included ? included : path,
                           config_setting_source_line(value));
            return false;
        }
    }
    return true;
}

static char *find_config(const char *dir)
{
    const char *const folders[][2] = {
        {dir, ""}, {g_get_user_config_dir(), "llcl"}, {g_get_user_config_dir(), ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(folders[i][0], folders[i][1], "llcl.conf", NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

bool settings_load(Settings *settings, const char *path, const char *dir, GError **error)
{
    g_autofree char *found = path ? g_strdup(path) : find_config(dir);
    if (!found)
        return true;
    g_autofree char *contents = text_read_file(found, MAX_CONFIG_BYTES, error);
    if (!contents)
        return false;
    /* libconfig needs a comment to end in a newline. */
    g_autofree char *text = g_strconcat(contents, "\n", NULL);
    config_t config;
    config_init(&config);
    const bool applied = apply_text(settings, &config, found, text, error);
    config_destroy(&config);
    return applied;
}
