#include "base/amount.h"

#include <math.h>
#include <string.h>

/* Digits, in groups of three if there are any commas. */
static bool is_count(const char *text)
{
    const size_t first = strspn(text, DIGITS);
    const char *rest = text + first;
    while (first <= 3 && *rest == ',' && strspn(rest + 1, DIGITS) == 3)
        rest += 4;
    return first && !*rest;
}

bool amount_parse_count(const char *text, uint32_t least, uint32_t most, uint32_t *count,
                        GError **error)
{
    if (!is_count(text))
        return fail(error, LLCL_ERROR_USAGE, "\"%s\" is not a whole number", text);
    uint64_t value = 0;
    for (const char *digit = text; *digit && value <= most; digit++)
        if (*digit != ',')
            value = 10 * value + (uint64_t)(*digit - '0');
    if (value < least || value > most)
        return fail(error, LLCL_ERROR_USAGE, "%s is not between %u and %u", text, least, most);
    *count = (uint32_t)value;
    return true;
}

bool amount_parse_size(const char *text, uint64_t *bytes, GError **error)
{
    if (!g_regex_match_simple("^[0-9]{1,6}(\\.[0-9]+)? ?[KMGT]B?\\z", text,
                              G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return fail(error, LLCL_ERROR_USAGE, "\"%s\" is not a size such as 500M or 50G", text);
    char *unit;
    double size = g_ascii_strtod(text, &unit);
    for (const char *prefix = " KMGT"; *prefix != g_ascii_toupper(unit[*unit == ' ']); prefix++)
        size *= 1000;
    *bytes = (uint64_t)size;
    return true;
}

bool amount_parse_length(const char *text, uint32_t longest, uint32_t *length, GError **error)
{
    if (!g_regex_match_simple("^([0-9]+|[0-9]+(\\.[0-9]+)?[KM])\\z", text, G_REGEX_CASELESS, 0))
        return fail(error, LLCL_ERROR_USAGE, "\"%s\" is not a length such as 73728, 72K or 7.5M",
                    text);
    char *unit;
    const double number = g_ascii_strtod(text, &unit);
    const double words = ceil(number * (!*unit                          ? 1
                                        : g_ascii_toupper(*unit) == 'K' ? 0x1p10
                                                                        : 0x1p20));
    if (words < 1 || words > longest)
        return fail(error, LLCL_ERROR_USAGE, "the length %s is not between 1 and %uM words", text,
                    longest >> 20);
    *length = (uint32_t)words;
    return true;
}

bool amount_parse_duration(const char *text, int64_t *duration_us, GError **error)
{
    if (!g_regex_match_simple("^[0-9]{1,6}(\\.[0-9]+)?[smh]\\z", text, G_REGEX_RAW, 0))
        return fail(error, LLCL_ERROR_USAGE, "\"%s\" is not a time such as 30s, 10m or 2h", text);
    char *unit;
    const double number = g_ascii_strtod(text, &unit);
    *duration_us = (int64_t)(number * (*unit == 's' ? 1 : *unit == 'm' ? 60 : 3600) * 1e6);
    return *duration_us > 0 || fail(error, LLCL_ERROR_USAGE, "the time %s is too short", text);
}

char *amount_format_duration(int64_t duration_us)
{
    const long seconds = (duration_us + G_USEC_PER_SEC / 2) / G_USEC_PER_SEC;
    const long minutes = seconds / 60, hours = minutes / 60;
    if (hours >= 24)
        return g_strdup_printf("%ldd %02ld:%02ld", hours / 24, hours % 24, minutes % 60);
    if (hours > 0)
        return g_strdup_printf("%ld:%02ld:%02ld", hours, minutes % 60, seconds % 60);
    return g_strdup_printf("%ld:%02ld", minutes, seconds % 60);
}

char *amount_format_time_from_now(int64_t duration_us)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autoptr(GDateTime) then = g_date_time_add(now, duration_us);
    return then ? g_date_time_format(then,
                                     duration_us < G_TIME_SPAN_DAY / 2 ? "%H:%M:%S" : "%F %H:%M")
                : g_strdup("never");
}
