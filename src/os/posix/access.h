/* Who owns what llcl creates, so that no user of a shared folder locks another out. Both are done
 * as far as the user and the file system allow. */
#pragma once

#include <sys/stat.h>

/* A new file or folder gets the owner of the folder that it is in, if root made it. Where a group
 * or everyone may replace the files there, they get their part of `mode` whatever the umask. */
void access_follow_folder(int file, const char *path, mode_t mode);

/* A file gets the owner, group and permissions of the one that it replaces. */
void access_follow_file(int file, const struct stat *model);
