#include "gpu/device.h"
#include "os/resources.h"

char *gpu_choose_cache_dir(void)
{
    g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "llcl", NULL);
    /* What is cached gets run, so nobody else may have made the folder. */
    char *spare = os_folder_is_usable(usual) ? NULL : os_folder_private("llcl-cache");
    if (!spare)
        return g_steal_pointer(&usual);
    /* PoCL offers no device unless it has a cache of its own. */
    g_setenv("POCL_CACHE_DIR", spare, false);
    return spare;
}

char *gpu_cache_path(const char *cache_dir, const char *kind, const GpuDevice *device,
                     const char *key)
{
    g_autofree char *all = g_strdup_printf("%s\n%s\n%s\n%u\n%s", device->platform, device->name,
                                           device->driver, device->portable.units, key);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
    return g_strdup_printf("%s/%s-%s", cache_dir, kind, hash);
}
