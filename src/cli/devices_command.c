/* llcl devices */
#include "cli/commands.h"
#include "cli/output.h"

static void show_device(const GpuDevice *device, bool is_default)
{
    const GpuLimits *limits = &device->portable;
    const char *kind = limits->is_cpu ? "CPU" : "GPU";
    const char *verdict = device->problem ? "cannot be used: "
                          : is_default    ? "usable, and the default"
                                          : "usable";
    output_line(json_pack("{ss sI ss ss ss ss ss? sI sI sb sb ss?}", "type", "device", "index",
                          (json_int_t)device->index, "name", device->name, "kind", kind, "platform",
                          device->platform, "driver", device->driver, "pci", device->pci,
                          "memory-bytes", (json_int_t)limits->memory_bytes, "compute-units",
                          (json_int_t)limits->units, "usable", !device->problem, "default",
                          is_default, "problem", device->problem),
                "%u: %s\n   %s, %.1f GiB, %u compute units%s%s\n   %s, driver %s\n   %s%s",
                device->index, device->name, kind, (double)limits->memory_bytes / (1 << 30),
                limits->units, device->pci ? ", PCI " : "", device->pci ? device->pci : "",
                device->platform, device->driver, verdict, device->problem ? device->problem : "");
}

int devices_command(Settings *settings, char **operands, GError **error)
{
    if (*operands)
        return fail(error, LLCL_ERROR_USAGE, "`llcl devices` takes no \"%s\"", *operands);
    g_autoptr(GPtrArray) devices = gpu_list_devices();
    const GpuDevice *chosen = NULL;
    const bool has_choice = gpu_choose_device(devices, settings->device, &chosen, NULL);
    for (unsigned i = 0; i < devices->len; i++)
        show_device(devices->pdata[i], has_choice && devices->pdata[i] == chosen);

    if (devices->len == 0 || ((GpuDevice *)devices->pdata[0])->portable.is_cpu)
        output_notice(
            "OpenCL shows no GPU. If there is one, install its maker's OpenCL driver and "
            "check that /etc/OpenCL/vendors lists it. Without one, llcl tests on the CPU.");
    return STATUS_DONE;
}
