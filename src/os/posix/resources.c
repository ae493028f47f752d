#include "os/resources.h"

#include <glib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

uint64_t os_memory_bytes(void)
{
    const uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? MIN(physical, limit.rlim_cur) : physical;
}

uint64_t os_memory_free_bytes(void)
{
    return (uint64_t)sysconf(_SC_AVPHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t os_disk_free_bytes(const char *dir)
{
    struct statvfs disk;
    return statvfs(dir, &disk) == 0 && disk.f_blocks ? (uint64_t)disk.f_bavail * disk.f_frsize
                                                     : INT64_MAX;
}

bool os_folder_is_usable(const char *dir)
{
    g_autofree char *part = g_strdup(dir);
    while (access(part, F_OK) != 0 && !g_str_equal(part, "/") && !g_str_equal(part, ".")) {
        g_autofree char *child = part;
        part = g_path_get_dirname(child);
    }
    return access(part, W_OK | X_OK) == 0;
}

char *os_folder_private(const char *name)
{
    g_autofree char *dir = g_strdup_printf("%s/%s-%u", g_get_tmp_dir(), name, getuid());
    struct stat status;
    mkdir(dir, 0700);
    if (lstat(dir, &status) != 0 || status.st_uid != getuid() || status.st_mode != (S_IFDIR | 0700))
        return NULL;
    return g_steal_pointer(&dir);
}
