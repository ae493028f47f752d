/* llcl autoprimenet [FILE] */
#include "base/file.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "peers/autoprimenet_script.h"

bool autoprimenet_command(Settings *settings, char **operands, GError **error)
{
    const char *place = *operands ? *operands : settings->run.storage.dir;
    g_autofree char *path = g_file_test(place, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(place, AUTOPRIMENET_SCRIPT, NULL)
                                : g_strdup(place);
    if (g_strv_length(operands) > 1 || (!*operands && !file_is_named(path)))
        return fail(error, LLCL_ERROR_USAGE,
                    "give the path of your copy, as in `llcl autoprimenet ~/" AUTOPRIMENET_SCRIPT
                    "`");
    g_autofree char *original = NULL, *name = g_utf8_make_valid(path, -1);
    if (!autoprimenet_script_edit(path, &original, error))
        return false;
    output_line(
        json_pack("{ss ss sb}", "type", "autoprimenet", "file", name, "edited", original != NULL),
        original ? "%s now sends llcl's results, once it is restarted. The original is %s. "
                   "Run this again after each update."
                 : "%s sends llcl's results already.",
        path, original);
    return true;
}
