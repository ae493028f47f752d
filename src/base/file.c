#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

bool file_fail(GError **error, const char *action, const char *path)
{
    return fail(error, LLCL_ERROR_FILE, "cannot %s %s: %s", action, path, g_strerror(errno));
}

GBytes *file_read(const char *path, size_t max_bytes, GError **error)
{
    struct stat status;
    char *contents;
    size_t size;
    g_autoptr(GError) failure = NULL;
    if (stat(path, &status) != 0)
        file_fail(error, "read", path);
    else if ((size_t)status.st_size > max_bytes)
        fail(error, LLCL_ERROR_DAMAGED, "%s is over the limit of %zu bytes", path, max_bytes);
    else if (g_file_get_contents(path, &contents, &size, &failure))
        return g_bytes_new_take(contents, size);
    else
        fail(error, failure->code == G_FILE_ERROR_IO ? LLCL_ERROR_DAMAGED : LLCL_ERROR_FILE, "%s",
             failure->message);
    return NULL;
}

bool file_replace(const char *path, GBytes *contents, GError **error)
{
    size_t size;
    const char *data = g_bytes_get_data(contents, &size);
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents_full(path, data, (gssize)size,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0666, &failure) ||
           fail(error, LLCL_ERROR_FILE, "%s", failure->message);
}

/* GLib appends a dot and six capitals or digits. */
bool file_is_leftover(const char *name, const char *suffix)
{
    g_autofree char *pattern = g_strdup_printf("\\Q%s\\E\\.[A-Z0-9]{6}\\z", suffix);
    return g_regex_match_simple(pattern, name, G_REGEX_RAW, 0);
}
