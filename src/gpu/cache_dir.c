#include "gpu/device.h"

#include <sys/stat.h>
#include <unistd.h>

/* Whether the folder could be written to, once it has been created. */
static bool is_writable(const char *path)
{
    char *dir = g_strdup(path);
    while (access(dir, F_OK) != 0 && !g_str_equal(dir, "/") && !g_str_equal(dir, ".")) {
        g_autofree char *child = dir;
        dir = g_path_get_dirname(child);
    }
    const bool writable = access(dir, W_OK | X_OK) == 0;
    g_free(dir);
    return writable;
}

char *gpu_choose_cache_dir(void)
{
    g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "llcl", NULL);
    if (is_writable(usual))
        return g_steal_pointer(&usual);
    /* What is cached gets run, so nobody else may have made the folder. */
    g_autofree char *spare = g_strdup_printf("%s/llcl-cache-%u", g_get_tmp_dir(), getuid());
    struct stat status;
    mkdir(spare, 0700);
    if (lstat(spare, &status) != 0 || status.st_uid != getuid() ||
        status.st_mode != (S_IFDIR | 0700))
        return g_steal_pointer(&usual);
    /* PoCL offers no device unless it has a cache of its own. */
    g_setenv("POCL_CACHE_DIR", spare, false);
    return g_steal_pointer(&spare);
}
