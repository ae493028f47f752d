/* Compilers inside drivers write their warnings straight to standard error. llcl's own messages go
 * through a copy of that descriptor, so the original can be shut while one runs. */
#include "gpu/opencl.h"

#include <fcntl.h>
#include <unistd.h>

int opencl_mute(void)
{
    const int saved = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    const int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (saved >= 0 && null >= 0)
        dup2(null, STDERR_FILENO);
    if (null >= 0)
        close(null);
    return saved;
}

void opencl_unmute(int saved)
{
    if (saved < 0)
        return;
    dup2(saved, STDERR_FILENO);
    close(saved);
}
