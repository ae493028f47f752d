#include "os/posix/access.h"

#include <errno.h>
#include <glib.h>
#include <stdbool.h>
#include <unistd.h>

static void give(int file, uid_t user, gid_t group, mode_t mode)
{
    if (fchown(file, user, group) != 0 && fchown(file, (uid_t)-1, group) != 0)
        g_debug("cannot change an owner: %s", g_strerror(errno));
    fchmod(file, mode);
}

void access_follow_folder(int file, const char *path, mode_t mode)
{
    g_autofree char *dir = g_path_get_dirname(path);
    struct stat folder, status;
    if (stat(dir, &folder) != 0 || fstat(file, &status) != 0 || folder.st_mode & S_ISVTX)
        return;
    const mode_t shared = folder.st_mode & S_IWOTH   ? S_IRWXG | S_IRWXO
                          : folder.st_mode & S_IWGRP ? S_IRWXG
                                                     : 0;
    const bool is_given = geteuid() == 0 && folder.st_uid != 0;
    if (shared || is_given)
        give(file, is_given ? folder.st_uid : (uid_t)-1, folder.st_gid,
             (status.st_mode & ALLPERMS) | (mode & shared));
}

void access_follow_file(int file, const struct stat *model)
{
    give(file, model->st_uid, model->st_gid, model->st_mode & ACCESSPERMS);
}
