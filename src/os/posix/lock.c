#include "os/lock.h"

#include "os/path.h"
#include "os/posix/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static bool lacks_locks(int reason)
{
    return reason == ENOLCK || reason == ENOSYS || reason == EOPNOTSUPP || reason == EINVAL;
}

/* The name of an abstract socket is, like a lock, held by one process and freed when that ends. */
static struct sockaddr_un stand_in_for(const char *path)
{
    g_autofree char *real = os_path_resolve(path);
    g_autofree char *hash =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, real ? real : path, -1);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "llcl-%s", hash);
    return address;
}

static bool take_stand_in(OsFile *file, const char *path)
{
    const struct sockaddr_un address = stand_in_for(path);
    file->stand_in = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return file->stand_in >= 0 &&
           bind(file->stand_in, (const struct sockaddr *)&address, sizeof address) == 0;
}

static bool is_stand_in_taken(const char *path)
{
    const struct sockaddr_un address = stand_in_for(path);
    const int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return false;
    const bool is_taken = connect(probe, (const struct sockaddr *)&address, sizeof address) == 0;
    close(probe);
    return is_taken;
}

bool os_lock_take(OsFile *file, const char *path, GError **error)
{
    if (fcntl(descriptor_of(file), F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 ||
        (file && lacks_locks(errno) && take_stand_in(file, path)))
        return true;
    if (errno == EACCES || errno == EADDRINUSE)
        errno = EAGAIN;
    return posix_fail(error);
}

bool os_lock_is_taken(OsFile *file, const char *path)
{
    struct flock holder = {.l_type = F_RDLCK};
    return (fcntl(descriptor_of(file), F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK) ||
           is_stand_in_taken(path);
}

bool os_lock_is_lost(OsFile *file, const char *path)
{
    struct stat named, held;
    if (stat(path, &named) != 0)
        return errno == ENOENT || errno == ESTALE;
    if (fstat(descriptor_of(file), &held) != 0)
        return errno == EBADF || errno == ESTALE;
    return named.st_ino != held.st_ino || named.st_dev != held.st_dev;
}
