/* What a daemon tells the service manager. Without one, nothing happens. */
#pragma once

/* The three in the middle also show that it has not hung, so they must be repeated. */
typedef enum {
    SERVICE_READY,
    SERVICE_WAITING,
    SERVICE_TESTING,
    SERVICE_PAUSED,
    SERVICE_STOPPING
} ServiceState;

void os_service_report(ServiceState state);
