#include "gpu/sensors.h"

#include "gpu/nvml.h"

/* NVML's numbers for the chip's own thermometer, and for the multiprocessors' clock. */
enum { CHIP_THERMOMETER = 0, UNIT_CLOCK = 1 };

static void ask_nvidia(void *library, void *card, void *data)
{
    int (*temperature)(void *, int, unsigned *) =
        os_library_find(library, "nvmlDeviceGetTemperature");
    int (*power)(void *, unsigned *) = os_library_find(library, "nvmlDeviceGetPowerUsage");
    int (*clock)(void *, int, unsigned *) = os_library_find(library, "nvmlDeviceGetClockInfo");
    Sensors *sensors = data;
    unsigned value;
    if (temperature && temperature(card, CHIP_THERMOMETER, &value) == 0)
        sensors->celsius = value;
    if (power && power(card, &value) == 0)
        sensors->watts = value / 1e3;
    if (clock && clock(card, UNIT_CLOCK, &value) == 0)
        sensors->megahertz = value;
}

Sensors sensors_read(const char *pci)
{
    Sensors sensors = os_sensors_read(pci);
    if (sensors.celsius <= 0)
        nvml_ask(pci, ask_nvidia, &sensors);
    return sensors;
}
