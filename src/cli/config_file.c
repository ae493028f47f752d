#include "cli/config_file.h"

#include "base/file.h"
#include "base/text.h"

#include <libconfig.h>
#include <string.h>

#define MAX_CONFIG_BYTES (1 << 20)

/* Holds a line "name=value" for each setting, with the value escaped. */
#define VARIABLE "LLCL_SETTINGS"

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

static bool apply_value(Settings *settings, const char *name, const char *text, GError **error)
{
    const Setting *setting = all_settings;
    while (setting->name && g_ascii_strcasecmp(setting->name, name) != 0)
        setting++;
    const char *meant = setting->name ? NULL : settings_suggest(name);
    const char *closest = setting->name ? setting->name : meant;
    if (closest && g_str_has_prefix(closest, "no-"))
        return fail(error, LLCL_ERROR_USAGE, "there is no setting \"%s\"; write %s = false;", name,
                    closest + strlen("no-"));
    if (!setting->name)
        return fail(error, LLCL_ERROR_USAGE,
                    meant ? "unknown setting \"%s\"; did you mean %s?" : "unknown setting \"%s\"",
                    name, meant);
    if (!setting->in_config)
        return fail(error, LLCL_ERROR_USAGE, "\"%s\" can only be given as the option --%s", name,
                    setting->name);
    g_autofree char *escaped = g_strescape(text ? text : "", NULL);
    g_string_append_printf(settings->from_file, "%s=%s\n", name, escaped);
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
        return fail(error, LLCL_ERROR_USAGE,
                    "%s:%d: %s; a line looks like: engine = \"fused\"; and only numbers, true and "
                    "false need no quotes",
                    config_error_file(config) ? config_error_file(config) : path,
                    config_error_line(config), config_error_text(config));
    const config_setting_t *value;
    for (unsigned i = 0; (value = config_setting_get_elem(config_root_setting(config), i)); i++) {
        g_autofree char *typed = value_text(value);
        if (!apply_value(settings, config_setting_name(value), typed, error)) {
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
        if (file_is_named(path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

char **config_file_pass_on(const Settings *settings)
{
    return g_environ_setenv(g_get_environ(), VARIABLE, settings->from_file->str, true);
}

static bool apply_passed_on(Settings *settings, const char *passed, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(passed, "\n", 0);
    for (char **line = lines; *line; line++) {
        char *escaped = *line;
        const char *name = text_cut(&escaped, '=');
        g_autofree char *text = escaped ? g_strcompress(escaped) : NULL;
        if (text && !apply_value(settings, name, text, error))
            return false;
    }
    return true;
}

/* libconfig 1.5 cuts a number to 32 bits unless it ends in L. Strings and comments are passed over.
 */
static char *widen_numbers(const char *text)
{
    g_autoptr(GRegex) large =
        g_regex_new("(?:\"(?:\\\\.|[^\"\\\\])*+\"|(?:#|//).*|(?s:/\\*.*?\\*/))(*SKIP)(*FAIL)|"
                    "(?<![\\w.])(?:[0-9]{10,}|0x[0-9a-f]{8,})(?![\\w.])",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    char *widened = g_regex_replace(large, text, -1, 0, "\\0L", 0, NULL);
    return widened ? widened : g_strdup(text);
}

bool config_file_load(Settings *settings, const char *path, const char *dir, GError **error)
{
    if (g_getenv(VARIABLE))
        return apply_passed_on(settings, g_getenv(VARIABLE), error);
    g_autofree char *found = path ? g_strdup(path) : find_config(dir);
    if (!found)
        return true;
    g_autoptr(GBytes) bytes = file_read(found, MAX_CONFIG_BYTES, error);
    g_autoptr(Text) contents = bytes ? text_decode(bytes) : NULL;
    if (!contents)
        return false;
    /* libconfig knows only plain spaces and quotes, and needs a comment to end in a newline. */
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(TextLine) line = {0};
    while (text_next_line(contents, &line)) {
        if (!strchr(line.content->str, '"')) {
            g_string_replace(line.content, "\u201C", "\"", 0);
            g_string_replace(line.content, "\u201D", "\"", 0);
        }
        g_string_append_printf(text, "%s\n", line.content->str);
    }
    g_autofree char *widened = widen_numbers(text->str);
    config_t config;
    config_init(&config);
    const bool applied = apply_text(settings, &config, found, widened, error);
    config_destroy(&config);
    return applied;
}
