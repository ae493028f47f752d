#include "os/writers.h"

#include "os/posix/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdint.h>
#include <sys/vfs.h>

/* The system grants a read lease only while nobody writes the file, and a write lease only while
 * nobody else has it open. Whoever opens it then waits, and the holder gets a signal: here, one
 * that is ignored. */
static bool take_lease(int file, int type)
{
    return fcntl(file, F_SETSIG, SIGURG) == 0 && fcntl(file, F_SETLEASE, type) == 0;
}

/* These also refuse a lease whenever their server has not delegated the file. */
static bool is_on_network(int file)
{
    struct statfs system;
    return fstatfs(file, &system) == 0 &&
           (system.f_type == NFS_SUPER_MAGIC || (uint32_t)system.f_type == CIFS_SUPER_MAGIC ||
            (uint32_t)system.f_type == SMB2_SUPER_MAGIC);
}

Writers os_writers_find(const char *path)
{
    g_autoptr(OsFile) file = os_file_open(path, OS_TO_READ, NULL);
    if (!file)
        return WRITERS_UNKNOWN;
    if (take_lease(file->descriptor, F_RDLCK))
        return WRITERS_NONE;
    return errno == EAGAIN && !is_on_network(file->descriptor) ? WRITERS_SOME : WRITERS_UNKNOWN;
}

bool os_writers_keep_out(OsFile *file)
{
    return take_lease(descriptor_of(file), F_WRLCK);
}

bool os_writers_are_out(OsFile *file)
{
    return fcntl(descriptor_of(file), F_GETLEASE) == F_WRLCK;
}

void os_writers_let_in(OsFile *file)
{
    fcntl(descriptor_of(file), F_SETLEASE, F_UNLCK);
}
