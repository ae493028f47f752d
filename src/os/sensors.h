/* What the system itself measures of a GPU. */
#pragma once

/* Each is 0 where it is not known. */
typedef struct {
    double celsius, watts, megahertz;
} Sensors;

/* `pci` is as in 0000:65:00.0. */
Sensors os_sensors_read(const char *pci);
