#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

void file_uncache(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    (void)posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    close(file);
}

bool file_replace(const char *path, GBytes *contents, GError **error)
{
    size_t size;
    const char *data = g_bytes_get_data(contents, &size);
    g_autofree char *target = realpath(path, NULL);
    struct stat status;
    const int mode = target && stat(target, &status) == 0 ? (int)status.st_mode & 0777 : 0666;
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents_full(target ? target : path, data ? data : "", (gssize)size,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    mode, &failure) ||
           fail(error, LLCL_ERROR_FILE, "%s", failure->message);
}

/* A new name is durable only once its folder is. */
static bool sync_parent(const char *path, GError **error)
{
    g_autofree char *dir = g_path_get_dirname(path);
    const int folder = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool synced =
        (folder >= 0 && (fsync(folder) == 0 || errno == EINVAL)) || file_fail(error, "sync", dir);
    if (folder >= 0)
        close(folder);
    return synced;
}

static bool write_all(int file, GBytes *contents)
{
    size_t size;
    const char *data = g_bytes_get_data(contents, &size);
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(file, data + done, size - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

bool file_append(const char *path, GBytes *contents, bool durable, GError **error)
{
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return file_fail(error, "open", path);
    const bool written = (write_all(file, contents) && (!durable || fsync(file) == 0)) ||
                         file_fail(error, "write to", path);
    close(file);
    return written && (!durable || sync_parent(path, error));
}

bool file_touch(const char *path, GError **error)
{
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    return file_append(path, nothing, true, error);
}

bool file_make_dir(const char *path, int mode, GError **error)
{
    return g_mkdir_with_parents(path, mode) == 0 || file_fail(error, "create", path);
}

bool file_move(const char *from, const char *to, GError **error)
{
    return (rename(from, to) == 0 || file_fail(error, "rename", from)) && sync_parent(to, error);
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
        if (g_regex_match(regex, entries[i]->d_name, 0, NULL))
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
