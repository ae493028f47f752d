/* A card's temperature, power and clock, without OpenCL. */
#pragma once

#include "os/sensors.h"

/* From the system or else from the driver, which may take any time. */
Sensors sensors_read(const char *pci);
