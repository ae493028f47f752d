#include "store/log.h"

#include "base/claim.h"
#include "base/file.h"
#include "base/text.h"

#include <glib/gstdio.h>
#include <string.h>

#define ERROR_LABEL " error: "
#define TIME_BYTES (sizeof "2027-01-02T03:04:05+00:00" - 1)

char *log_time_now(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    return g_date_time_format(now, "%FT%T%:z");
}

static bool is_full(const char *path)
{
    return os_path_status(path).bytes >= LOG_MAX_BYTES;
}

/* Under a claim, or two writers could both move it and lose the older half. */
static void rotate(const char *path)
{
    g_autofree char *dir = g_path_get_dirname(path), *older = g_strconcat(path, ".1", NULL);
    g_autofree char *claim_path = g_build_filename(dir, ".log.llcl", NULL);
    g_autoptr(Claim) claim = claim_take(claim_path, NULL);
    if (claim && is_full(path))
        g_rename(path, older);
}

bool log_append(const char *path, const char *source, const char *text, bool is_error,
                GError **error)
{
    if (is_full(path))
        rotate(path);
    g_autofree char *time = log_time_now(), *printable = text_make_printable(text);
    GString *lines = g_string_new(NULL);
    for (char *rest = printable; rest; is_error = false)
        g_string_append_printf(lines, "%s%s%s%s\n", time, is_error ? ERROR_LABEL : " ", source,
                               text_cut(&rest, '\n'));
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(lines);
    return file_check_plain(path, error) && file_append(path, bytes, false, error);
}

static void add_errors(GPtrArray *errors, const char *path)
{
    g_autoptr(GBytes) bytes = file_read_kept(path, 2 * LOG_MAX_BYTES, NULL);
    const char *start = bytes ? g_bytes_get_data(bytes, NULL) : "";
    for (const char *label = start; (label = strstr(label, ERROR_LABEL)); label++) {
        const size_t offset = (size_t)(label - start);
        const char *text = label + strlen(ERROR_LABEL);
        if (offset == TIME_BYTES || (offset > TIME_BYTES && *(label - TIME_BYTES - 1) == '\n'))
            g_ptr_array_add(errors,
                            g_strdup_printf("%.*s %.*s", (int)TIME_BYTES, label - TIME_BYTES,
                                            (int)strcspn(text, "\n"), text));
    }
}

GPtrArray *log_last_errors(const char *path, unsigned most)
{
    GPtrArray *errors = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *older = g_strconcat(path, ".1", NULL);
    add_errors(errors, older);
    add_errors(errors, path);
    return g_ptr_array_remove_range(errors, 0, errors->len - MIN(errors->len, most));
}
