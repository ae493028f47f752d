#include "os/service.h"

#include <glib.h>

#if HAVE_SYSTEMD
#include <systemd/sd-daemon.h>
#endif

void os_service_report(ServiceState state G_GNUC_UNUSED)
{
#if HAVE_SYSTEMD
    static const char *const messages[] = {
        [SERVICE_READY] = "READY=1",
        [SERVICE_WAITING] = "WATCHDOG=1\nSTATUS=Waiting for work",
        [SERVICE_TESTING] = "WATCHDOG=1\nSTATUS=Testing",
        [SERVICE_PAUSED] = "WATCHDOG=1\nSTATUS=Paused",
        [SERVICE_STOPPING] = "STOPPING=1",
    };
    sd_notify(0, messages[state]);
#endif
}
