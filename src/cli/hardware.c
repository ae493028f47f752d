#include "cli/hardware.h"

#include "cli/output.h"

static GPtrArray *devices;

bool hardware_choose(Settings *settings, GError **error)
{
    if (devices)
        return true;
    devices = gpu_list_devices();
    const GpuDevice **device = &settings->test.hardware.device;
    if (!gpu_choose_device(devices, settings->device, device, error))
        return false;
    if (!settings->device && (!*device || (*device)->portable.is_cpu))
        output_notice("OpenCL shows no GPU, so this runs on the CPU; see `llcl devices`");
    return true;
}

bool hardware_choose_for(Settings *settings, uint32_t p, GError **error)
{
    const Hardware *hardware = &settings->test.hardware;
    const bool checks_name = settings->device && hardware->engine != ENGINE_GMP;
    return !(checks_name || test_wants_device(p, hardware)) || hardware_choose(settings, error);
}
