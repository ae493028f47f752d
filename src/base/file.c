#include "base/file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define FIRST_READ_BYTES 65536

bool file_fail(GError **error, const char *action, const char *path)
{
    g_autoptr(GError) reason = error ? g_steal_pointer(error) : NULL;
    return reason &&
           fail(error, LLCL_ERROR_FILE, "cannot %s %s: %s", action, path, reason->message);
}

/* For the calls of GLib that leave their reason in errno. */
static bool fail_with_errno(GError **error, const char *action, const char *path)
{
    return fail(error, LLCL_ERROR_FILE, "cannot %s %s: %s", action, path, g_strerror(errno));
}

bool file_check_links(const char *path, GError **error)
{
    g_autofree char *part = g_strdup(path);
    while (os_path_is_missing(part)) {
        g_autofree char *target = g_file_read_link(part, NULL);
        if (target)
            return fail(error, LLCL_ERROR_FILE, "%s is a link to %s, which is not there", part,
                        target);
        char *slash = strrchr(part, '/');
        if (!slash)
            break;
        *slash = '\0';
    }
    return true;
}

static GBytes *fail_to_read(const char *path, const GError *reason, GError **error)
{
    fail(error, reason->code == G_FILE_ERROR_IO ? LLCL_ERROR_DAMAGED : LLCL_ERROR_FILE,
         "cannot read %s: %s", path, reason->message);
    return NULL;
}

/* Only a plain file tells its size beforehand, and it may still grow. A zero follows the data. */
GBytes *file_read_from(OsFile *file, const char *path, size_t max_bytes, GError **error)
{
    g_autoptr(GError) reason = NULL;
    size_t size = 0, room = 0, least, count;
    if (!os_file_size(file, &least, &reason))
        return fail_to_read(path, reason, error);
    g_autofree char *data = NULL;
    while (MAX(size, least) <= max_bytes) {
        if (size == room) {
            room = MIN(MAX(2 * size, least ? least : FIRST_READ_BYTES), max_bytes) + 1;
            char *larger = g_try_realloc(data, room);
            if (!larger) {
                fail_with_errno(error, "read", path);
                return NULL;
            }
            data = larger;
        }
        if (!os_file_read(file, data + size, room - size, &count, &reason))
            return fail_to_read(path, reason, error);
        if (count == 0) {
            data[size] = '\0';
            return g_bytes_new_take(g_steal_pointer(&data), size);
        }
        size += count;
    }
    fail(error, LLCL_ERROR_DAMAGED, "%s is over the limit of %zu bytes", path, max_bytes);
    return NULL;
}

GBytes *file_read(const char *path, size_t max_bytes, GError **error)
{
    if (!file_check_links(path, error))
        return NULL;
    g_autoptr(OsFile) file = os_file_open(path, OS_TO_READ, error);
    if (file)
        return file_read_from(file, path, max_bytes, error);
    file_fail(error, "read", path);
    return NULL;
}

bool file_check_plain(const char *path, GError **error)
{
    const OsStatus status = os_path_status(path);
    if (status.kind == OS_UNREACHABLE)
        return file_check_links(path, error);
    return status.kind == OS_PLAIN_FILE ||
           fail(error, LLCL_ERROR_FILE, "%s is %s, not a plain file", path,
                status.kind == OS_FOLDER ? "a folder" : "a pipe or a device");
}

GBytes *file_read_kept(const char *path, size_t max_bytes, GError **error)
{
    if (!file_check_plain(path, error))
        return NULL;
    return os_path_is_missing(path) ? g_bytes_new_static("", 0) : file_read(path, max_bytes, error);
}

static bool sync_parent(const char *path, GError **error)
{
    g_autofree char *dir = g_path_get_dirname(path);
    return os_folder_sync(dir, error) || file_fail(error, "sync", dir);
}

/* GLib's own function would lose the owner, and fail where files cannot be synced. */
bool file_replace(const char *path, GBytes *contents, GError **error)
{
    g_autofree char *resolved = os_path_resolve(path);
    const char *target = resolved ? resolved : path;
    g_autofree char *temporary = os_file_write_replacement(target, contents, error);
    if (!temporary)
        return file_fail(error, "write to", path);
    if (g_rename(temporary, target) == 0)
        return sync_parent(target, error);
    fail_with_errno(error, "replace", path);
    g_unlink(temporary);
    return false;
}

bool file_append(const char *path, GBytes *contents, bool durable, GError **error)
{
    if (!os_file_append(path, contents, durable, error))
        return file_fail(error, "write to", path);
    return !durable || sync_parent(path, error);
}

bool file_touch(const char *path, GError **error)
{
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    return file_append(path, nothing, true, error);
}

bool file_make_dir(const char *path, unsigned mode, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    if (!file_check_links(path, error))
        return false;
    for (size_t end = 0; path[end];) {
        end += strspn(path + end, "/");
        end += strcspn(path + end, "/");
        g_autofree char *part = g_strndup(path, end);
        if (!os_folder_make(part, mode, error))
            return file_fail(error, "create", path);
    }
    return true;
}

bool file_enter_dir(const char *path, const char *action, GError **error)
{
    return g_chdir(path) == 0 || fail_with_errno(error, action, path);
}

bool file_move(const char *from, const char *to, GError **error)
{
    if (g_rename(from, to) == 0)
        return sync_parent(to, error);
    if (errno != EXDEV)
        return fail(error, LLCL_ERROR_FILE, "cannot move %s to %s: %s", from, to,
                    g_strerror(errno));
    file_remove_temporaries(to);
    g_autoptr(GBytes) contents = file_read(from, G_MAXSSIZE, error);
    return contents && file_replace(to, contents, error) &&
           (g_unlink(from) == 0 || fail_with_errno(error, "delete", from));
}

char *file_set_aside(const char *path, const char *reason, GError **error)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *aside = g_strdup_printf("%s.%s-%u", path, reason, number);
        if (!g_file_test(aside, G_FILE_TEST_EXISTS))
            return file_move(path, aside, error) ? g_steal_pointer(&aside) : NULL;
    }
}

GPtrArray *file_list(const char *dir, const char *pattern, GError **error)
{
    GPtrArray *paths = os_folder_list(dir, pattern, error);
    if (!paths)
        file_fail(error, "list", dir);
    return paths;
}

GArray *file_list_numbers(const char *dir, const char *pattern, GError **error)
{
    g_autoptr(GPtrArray) paths = file_list(dir, pattern, error);
    GArray *numbers = g_array_new(false, false, sizeof(uint32_t));
    for (unsigned i = 0; paths && i < paths->len; i++) {
        const uint32_t number =
            (uint32_t)g_ascii_strtoull(strrchr(paths->pdata[i], '-') + 1, NULL, 10);
        g_array_append_val(numbers, number);
    }
    return numbers;
}

void file_remove_matching(const char *dir, const char *pattern)
{
    g_autoptr(GPtrArray) paths = file_list(dir, pattern, NULL);
    for (unsigned i = 0; paths && i < paths->len; i++)
        g_unlink(paths->pdata[i]);
}

void file_remove_temporaries(const char *path)
{
    g_autofree char *dir = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *pattern = g_strconcat("\\Q", name, "\\E" FILE_TEMPORARY_SUFFIX, NULL);
    file_remove_matching(dir, pattern);
}
