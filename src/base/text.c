#include "base/text.h"

#include "base/file.h"

#include <string.h>
#include <uchardet.h>

char *text_read_file(const char *path, size_t max_bytes, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, max_bytes, error);
    if (!bytes)
        return NULL;
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size == 0)
        return g_strdup("");

    uchardet_t detector = uchardet_new();
    uchardet_handle_data(detector, data, size);
    uchardet_data_end(detector);
    const char *charset = uchardet_get_charset(detector);
    g_autofree char *converted =
        g_convert(data, (gssize)size, "UTF-8", *charset ? charset : "UTF-8", NULL, &size, NULL);
    uchardet_delete(detector);
    if (!converted || strlen(converted) != size) {
        fail(error, LLCL_ERROR_USAGE, "%s is not text that llcl can read; save it as UTF-8", path);
        return NULL;
    }
    GString *text = g_string_new(converted);
    g_string_replace(text, "\uFEFF", " ", 0);
    return g_string_free(text, false);
}

bool text_parse_count(const char *text, uint32_t least, uint32_t most, uint32_t *count,
                      GError **error)
{
    if (!g_regex_match_simple("^([0-9]+|[0-9]{1,3}(,[0-9]{3})+)\\z", text, 0, 0))
        return fail(error, LLCL_ERROR_USAGE, "\"%s\" is not a whole number", text);
    g_autoptr(GString) digits = g_string_new(text);
    g_string_replace(digits, ",", "", 0);
    guint64 value;
    if (!g_ascii_string_to_unsigned(digits->str, 10, least, most, &value, NULL))
        return fail(error, LLCL_ERROR_USAGE, "%s is not between %u and %u", text, least, most);
    *count = (uint32_t)value;
    return true;
}

bool text_parse_duration(const char *text, int64_t *duration_us, GError **error)
{
    if (!g_regex_match_simple("^[0-9]{1,6}(\\.[0-9]+)?[smh]\\z", text, 0, 0))
        return fail(error, LLCL_ERROR_USAGE, "\"%s\" is not a time such as 30s, 10m or 2h", text);
    char *unit;
    const double number = g_ascii_strtod(text, &unit);
    *duration_us = (int64_t)(number * (*unit == 's' ? 1 : *unit == 'm' ? 60 : 3600) * 1e6);
    return *duration_us > 0 || fail(error, LLCL_ERROR_USAGE, "the time %s is too short", text);
}

char *text_format_duration(int64_t duration_us)
{
    const long seconds = (duration_us + G_USEC_PER_SEC / 2) / G_USEC_PER_SEC;
    const long minutes = seconds / 60, hours = minutes / 60;
    if (hours >= 24)
        return g_strdup_printf("%ldd %02ld:%02ld", hours / 24, hours % 24, minutes % 60);
    if (hours > 0)
        return g_strdup_printf("%ld:%02ld:%02ld", hours, minutes % 60, seconds % 60);
    return g_strdup_printf("%ld:%02ld", minutes, seconds % 60);
}
