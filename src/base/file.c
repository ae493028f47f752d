#include "base/file.h"

#include "base/access.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIRST_READ_BYTES 65536

bool file_fail(GError **error, const char *action, const char *path)
{
    return fail(error, LLCL_ERROR_FILE, "cannot %s %s: %s", action, path, g_strerror(errno));
}

bool file_is_named(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool file_check_links(const char *path, GError **error)
{
    g_autofree char *part = g_strdup(path);
    while (access(part, F_OK) != 0 && errno == ENOENT) {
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

static GBytes *fail_to_read(const char *path, GError **error)
{
    fail(error, errno == EIO ? LLCL_ERROR_DAMAGED : LLCL_ERROR_FILE, "cannot read %s: %s", path,
         g_strerror(errno));
    return NULL;
}

/* Only a plain file tells its size beforehand, and it may still grow. A zero follows the data. */
GBytes *file_read_from(int file, const char *path, size_t max_bytes, GError **error)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return fail_to_read(path, error);
    g_autofree char *data = NULL;
    size_t size = 0, room = 0, least = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    while (MAX(size, least) <= max_bytes) {
        if (size == room) {
            room = MIN(MAX(2 * size, least ? least : FIRST_READ_BYTES), max_bytes) + 1;
            char *larger = g_try_realloc(data, room);
            if (!larger)
                return fail_to_read(path, error);
            data = larger;
        }
        const ssize_t count = read(file, data + size, room - size);
        if (count < 0 && errno != EINTR)
            return fail_to_read(path, error);
        if (count == 0) {
            data[size] = '\0';
            return g_bytes_new_take(g_steal_pointer(&data), size);
        }
        size += (size_t)MAX(count, 0);
    }
    fail(error, LLCL_ERROR_DAMAGED, "%s is over the limit of %zu bytes", path, max_bytes);
    return NULL;
}

GBytes *file_read(const char *path, size_t max_bytes, GError **error)
{
    if (!file_check_links(path, error))
        return NULL;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        file_fail(error, "read", path);
        return NULL;
    }
    GBytes *bytes = file_read_from(file, path, max_bytes, error);
    close(file);
    return bytes;
}

bool file_check_plain(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return file_check_links(path, error);
    return S_ISREG(status.st_mode) ||
           fail(error, LLCL_ERROR_FILE, "%s is %s, not a plain file", path,
                S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
}

GBytes *file_read_kept(const char *path, size_t max_bytes, GError **error)
{
    if (!file_check_plain(path, error))
        return NULL;
    return access(path, F_OK) != 0 && errno == ENOENT ? g_bytes_new_static("", 0)
                                                      : file_read(path, max_bytes, error);
}

void file_uncache(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    (void)posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    close(file);
}

int file_open_or_create(const char *path, int flags)
{
    flags |= O_CLOEXEC;
    const int old = open(path, flags);
    if (old >= 0 || errno != ENOENT)
        return old;
    const int file = open(path, flags | O_CREAT | O_EXCL, 0666);
    if (file >= 0)
        access_follow_folder(file, path, 0666);
    /* Another was quicker, or it is a link to a file that is yet to be made. */
    return file < 0 && errno == EEXIST ? open(path, flags | O_CREAT, 0666) : file;
}

bool file_write_all(int file, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(file, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(written, 0);
    }
    return true;
}

static bool write_bytes(int file, GBytes *bytes)
{
    return file_write_all(file, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

bool file_sync(int file)
{
    return fsync(file) == 0 || errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP;
}

/* A new name is durable only once its folder is. */
static bool sync_parent(const char *path, GError **error)
{
    g_autofree char *dir = g_path_get_dirname(path);
    const int folder = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool synced = (folder >= 0 && file_sync(folder)) || file_fail(error, "sync", dir);
    if (folder >= 0)
        close(folder);
    return synced;
}

/* A network file system may report a failed write only when the file is closed. */
static bool close_written(int file, bool is_written, const char *path, GError **error)
{
    if (!is_written)
        file_fail(error, "write to", path);
    const bool is_closed = close(file) == 0;
    return is_written && (is_closed || file_fail(error, "write to", path));
}

/* GLib's own function would lose the owner, and fail where files cannot be synced. */
bool file_replace(const char *path, GBytes *contents, GError **error)
{
    g_autofree char *resolved = realpath(path, NULL);
    const char *target = resolved ? resolved : path;
    g_autofree char *temporary = g_strconcat(target, ".XXXXXX", NULL);
    const int file = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (file < 0)
        return file_fail(error, "write to", path);
    struct stat old;
    if (stat(target, &old) == 0)
        access_follow_file(file, &old);
    else
        access_follow_folder(file, target, 0666);
    if (close_written(file, write_bytes(file, contents) && file_sync(file), path, error) &&
        (rename(temporary, target) == 0 || file_fail(error, "replace", path)))
        return sync_parent(target, error);
    unlink(temporary);
    return false;
}

bool file_append(const char *path, GBytes *contents, bool durable, GError **error)
{
    const int file = file_open_or_create(path, O_WRONLY | O_APPEND);
    if (file < 0)
        return file_fail(error, "write to", path);
    const off_t before = lseek(file, 0, SEEK_END);
    const bool is_whole = write_bytes(file, contents);
    const int reason = errno;
    if (!is_whole && before >= 0 && lseek(file, 0, SEEK_CUR) > before && ftruncate(file, before))
        g_debug("cannot take back a part: %s", g_strerror(errno));
    errno = reason;
    return close_written(file, is_whole && (!durable || file_sync(file)), path, error) &&
           (!durable || sync_parent(path, error));
}

bool file_touch(const char *path, GError **error)
{
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    return file_append(path, nothing, true, error);
}

static bool make_one_dir(const char *path, mode_t mode)
{
    if (mkdir(path, mode) != 0) {
        const int reason = errno;
        const bool is_there = g_file_test(path, G_FILE_TEST_IS_DIR);
        errno = reason;
        return is_there;
    }
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder >= 0) {
        access_follow_folder(folder, path, mode);
        close(folder);
    }
    return true;
}

bool file_make_dir(const char *path, mode_t mode, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    if (!file_check_links(path, error))
        return false;
    for (size_t end = 0; path[end];) {
        end += strspn(path + end, "/");
        end += strcspn(path + end, "/");
        g_autofree char *part = g_strndup(path, end);
        if (!make_one_dir(part, mode))
            return file_fail(error, "create", path);
    }
    return true;
}

bool file_move(const char *from, const char *to, GError **error)
{
    if (rename(from, to) == 0)
        return sync_parent(to, error);
    if (errno != EXDEV)
        return fail(error, LLCL_ERROR_FILE, "cannot move %s to %s: %s", from, to,
                    g_strerror(errno));
    file_remove_temporaries(to);
    g_autoptr(GBytes) contents = file_read(from, G_MAXSSIZE, error);
    return contents && file_replace(to, contents, error) &&
           (unlink(from) == 0 || file_fail(error, "delete", from));
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *file_list(const char *dir, const char *pattern, GError **error)
{
    /* Unlike GDir, this tells a failure from the end of the folder. */
    struct dirent **entries;
    const int count = scandir(dir, &entries, NULL, NULL);
    if (count < 0) {
        file_fail(error, "list", dir);
        return NULL;
    }
    g_autofree char *whole = g_strdup_printf("^(?:%s)\\z", pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < count; i++) {
        if (regex && g_regex_match(regex, entries[i]->d_name, 0, NULL))
            g_ptr_array_add(names, g_strdup(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    g_ptr_array_sort(names, compare_names);
    return names;
}

void file_remove_matching(const char *dir, const char *pattern)
{
    g_autoptr(GPtrArray) names = file_list(dir, pattern, NULL);
    for (unsigned i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(dir, names->pdata[i], NULL);
        unlink(path);
    }
}

void file_remove_temporaries(const char *path)
{
    g_autofree char *dir = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *pattern = g_strconcat("\\Q", name, "\\E" FILE_TEMPORARY_SUFFIX, NULL);
    file_remove_matching(dir, pattern);
}
