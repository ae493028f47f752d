#include "cli/exponent.h"

#include "base/text.h"
#include "engine/plan.h"

bool exponent_parse(const char *text, uint32_t *p, GError **error)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^\\s*(?|[Mm]?([0-9][0-9,]*)|2\\s*\\^\\s*([0-9][0-9,]*)\\s*-\\s*1)\\s*\\z",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return fail(
            error, LLCL_ERROR_USAGE,
            "\"%s\" is neither a command nor an exponent such as M1398269; see `llcl --help`",
            text);
    g_autofree char *number = g_match_info_fetch(match, 1);
    if (text_parse_count(number, 2, MAX_EXPONENT, p, error))
        return true;
    g_prefix_error(error, "bad exponent: ");
    return false;
}
