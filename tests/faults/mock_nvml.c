/* NVIDIA's management library, for one card with fixed readings. */
#include <stddef.h>

#define CALL(name, ...)                                                                            \
    int name(__VA_ARGS__);                                                                         \
    int name(__VA_ARGS__)

static int card;

static int answer(const void *handle, unsigned *to, unsigned value)
{
    *to = value;
    return handle != &card;
}

CALL(nvmlInit_v2, void)
{
    return 0;
}

CALL(nvmlShutdown, void)
{
    return 0;
}

CALL(nvmlDeviceGetHandleByPciBusId_v2, const char *pci, void **handle)
{
    *handle = &card;
    return pci == NULL;
}

CALL(nvmlDeviceGetTemperature, void *handle, int sensor, unsigned *celsius)
{
    return sensor != 0 || answer(handle, celsius, 71);
}

CALL(nvmlDeviceGetPowerUsage, void *handle, unsigned *milliwatts)
{
    return answer(handle, milliwatts, 310400);
}

CALL(nvmlDeviceGetClockInfo, void *handle, int clock, unsigned *megahertz)
{
    return clock != 1 || answer(handle, megahertz, 1980);
}
