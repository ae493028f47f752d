#include "peers/autoprimenet_script.h"

#include "base/file.h"

#include <string.h>

#define MAX_SCRIPT_BYTES (64 << 20)

/* The group is the list of names, with bars between them. */
#define NAMES "^RESULT_PATTERN\\s*=\\s*re\\.compile\\(\\s*r'\"\\(\\?:([^)'\n]*)\\)\""

/* The original of an older version is set aside, not replaced. */
static bool keep_original(const char *path, GBytes *script, GError **error)
{
    g_autoptr(GBytes) older = file_read_kept(path, MAX_SCRIPT_BYTES, error);
    if (!older)
        return false;
    const bool is_in_the_way = g_bytes_get_size(older) && !g_bytes_equal(older, script);
    g_autofree char *aside = is_in_the_way ? file_set_aside(path, "earlier", error) : NULL;
    return (aside || !is_in_the_way) && file_replace(path, script, error);
}

bool autoprimenet_script_edit(const char *path, char **original, GError **error)
{
    *original = NULL;
    g_autoptr(GBytes) script =
        file_check_plain(path, error) ? file_read(path, MAX_SCRIPT_BYTES, error) : NULL;
    if (!script)
        return false;
    size_t size;
    const char *text = g_bytes_get_data(script, &size);
    g_autoptr(GRegex) regex = g_regex_new(NAMES, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (strlen(text) != size)
        return fail(error, LLCL_ERROR_USAGE,
                    "%s is not a Python script; a packaged AutoPrimeNet cannot be edited, so run "
                    "its " AUTOPRIMENET_SCRIPT,
                    path);
    if (!g_regex_match(regex, text, 0, &match))
        return fail(error, LLCL_ERROR_USAGE,
                    "%s has no RESULT_PATTERN with a list of programs, so it is not a version of "
                    "AutoPrimeNet that llcl knows; it is unchanged",
                    path);
    g_autofree char *list = g_match_info_fetch(match, 1);
    g_auto(GStrv) names = g_strsplit(list, "|", 0);
    if (g_strv_contains((const char *const *)names, "llcl"))
        return true;
    int start;
    g_match_info_fetch_pos(match, 1, &start, NULL);
    g_autoptr(GBytes) edited =
        g_string_free_to_bytes(g_string_insert(g_string_new(text), start, "llcl|"));
    *original = g_strconcat(path, ".orig", NULL);
    return keep_original(*original, script, error) && file_replace(path, edited, error);
}
