#include "store/lock.h"

#include "base/file.h"

#include <glib/gstdio.h>
#include <string.h>

struct Lock {
    char *path;
    Claim *claim;
};

static bool names_claim(const char *path, const char *target)
{
    g_autofree char *link = g_file_read_link(path, NULL);
    g_autoptr(GBytes) contents = link ? NULL : file_read_kept(path, strlen(target), NULL);
    return g_strcmp0(contents ? g_bytes_get_data(contents, NULL) : link, target) == 0;
}

Lock *lock_try(const char *path, GError **error)
{
    g_autofree char *dir = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *target = g_strdup_printf(".%s.llcl", name);
    g_autofree char *claim_path = g_build_filename(dir, target, NULL);
    g_autofree char *lock_path = g_strconcat(path, ".lck", NULL);
    g_autoptr(Claim) claim = claim_take(claim_path, error);
    if (!claim)
        return NULL;
    g_autoptr(GError) reason = NULL;
    /* With the claim in hand, a lock that names it cannot be a living process's. */
    if (names_claim(lock_path, target) || os_file_create_marker(lock_path, target, &reason)) {
        Lock *lock = g_new(Lock, 1);
        *lock = (Lock){g_steal_pointer(&lock_path), g_steal_pointer(&claim)};
        return lock;
    }
    if (reason->code == G_FILE_ERROR_EXIST)
        fail(error, LLCL_ERROR_BUSY,
             "another program holds %s (delete it if that program is no longer running)",
             lock_path);
    else
        fail(error, LLCL_ERROR_FILE, "cannot create %s: %s", lock_path, reason->message);
    return NULL;
}

void lock_release(Lock *lock)
{
    g_unlink(lock->path);
    claim_release(lock->claim);
    g_free(lock->path);
    g_free(lock);
}

void lock_clear_stale(const char *path)
{
    g_autofree char *lock_path = g_strconcat(path, ".lck", NULL);
    Lock *lock = file_is_named(lock_path) ? lock_try(path, NULL) : NULL;
    if (lock)
        lock_release(lock);
}

Claim *lock_claim_briefly(const char *dir, const char *name)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    for (unsigned tries = 1;; tries++) {
        g_autoptr(GError) failure = NULL;
        Claim *claim = claim_take(path, &failure);
        if (!error_is(failure, LLCL_ERROR_BUSY) || tries == LOCK_QUIET_TRIES)
            return claim;
        g_usleep(LOCK_PAUSE_US);
    }
}
