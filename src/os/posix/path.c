#include "os/path.h"

#include "os/posix/access.h"
#include "os/posix/posix.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

OsStatus os_path_status(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (OsStatus){0};
    return (OsStatus){S_ISREG(status.st_mode)   ? OS_PLAIN_FILE
                      : S_ISDIR(status.st_mode) ? OS_FOLDER
                                                : OS_PIPE_OR_DEVICE,
                      (uint64_t)status.st_size,
                      status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000,
                      {status.st_ino, (uint64_t)status.st_size, (uint64_t)status.st_ctim.tv_sec,
                       (uint64_t)status.st_ctim.tv_nsec}};
}

bool os_path_is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

bool os_path_check_writable(const char *path, GError **error)
{
    return access(path, W_OK) == 0 || posix_fail(error);
}

char *os_path_resolve(const char *path)
{
    return realpath(path, NULL);
}

char *os_folder_current(void)
{
    return getcwd(NULL, 0);
}

bool os_folder_make(const char *path, unsigned mode, GError **error)
{
    if (mkdir(path, mode) != 0) {
        const int reason = errno;
        const bool is_there = g_file_test(path, G_FILE_TEST_IS_DIR);
        errno = reason;
        return is_there || posix_fail(error);
    }
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder >= 0) {
        access_follow_folder(folder, path, mode);
        close(folder);
    }
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *os_folder_list(const char *dir, const char *pattern, GError **error)
{
    struct dirent **entries;
    const int count = scandir(dir, &entries, NULL, NULL);
    if (count < 0) {
        posix_fail(error);
        return NULL;
    }
    g_autofree char *whole = g_strdup_printf("^(?:%s)\\z", pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < count; i++) {
        if (regex && g_regex_match(regex, entries[i]->d_name, 0, NULL))
            g_ptr_array_add(paths, g_build_filename(dir, entries[i]->d_name, NULL));
        free(entries[i]);
    }
    free(entries);
    g_ptr_array_sort(paths, compare_names);
    return paths;
}
