/* A network or FUSE file system, as a library to preload. ODD_FILES names what it lacks: "locks",
 * "leases", "links", "sync", "sizes", "room", or "moves" from one folder to another. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define REAL(function) ((typeof(function) *)dlsym(RTLD_NEXT, #function))

static bool lacks(const char *what, int reason)
{
    const char *setting = getenv("ODD_FILES");
    if (!setting || strcmp(setting, what) != 0)
        return false;
    errno = reason;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

int fcntl(int file, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    const bool is_lock = command == F_OFD_SETLK || command == F_OFD_GETLK;
    if ((is_lock && lacks("locks", ENOLCK)) || (command == F_SETLEASE && lacks("leases", EINVAL)))
        return -1;
    return REAL(fcntl64)(file, command, argument);
}

int symlink(const char *target, const char *path)
{
    return lacks("links", EIO) ? -1 : REAL(symlink)(target, path);
}

int fsync(int file)
{
    return lacks("sync", EINVAL) ? -1 : REAL(fsync)(file);
}

int statvfs(const char *path, struct statvfs *disk)
{
    *disk = (struct statvfs){.f_blocks = lacks("room", 0)};
    return lacks("sizes", 0) || disk->f_blocks ? 0
                                               : REAL(statvfs64)(path, (struct statvfs64 *)disk);
}

int rename(const char *from, const char *to)
{
    const char *slash = strrchr(from, '/');
    const bool stays = !slash || strncmp(from, to, (size_t)(slash - from)) == 0;
    return !stays && lacks("moves", EXDEV) ? -1 : REAL(rename)(from, to);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
