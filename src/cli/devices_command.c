/* llcl devices */
#include "cli/commands.h"
#include "cli/hardware.h"
#include "cli/output.h"
#include "engine/choice.h"
#include "gpu/diagnosis.h"
#include "planning/fastest.h"

static char *describe_use(const GpuDevice *device, bool is_default, uint32_t largest)
{
    if (device->problem)
        return g_strconcat("cannot be used: ", device->problem, NULL);
    GString *text = g_string_new(is_default ? "usable, and the default" : "usable");
    if (largest < MAX_EXPONENT)
        g_string_append_printf(text, "\n   its memory holds exponents up to about %u million",
                               largest / 1000000);
    if (!device->has_fp64)
        g_string_append(text, "\n   it has no double precision, which only the clfft engine needs");
    return g_string_free(text, false);
}

static void show_device(const GpuDevice *device, bool is_default)
{
    const GpuLimits *limits = &device->portable;
    const char *kind = limits->is_cpu ? "CPU" : "GPU";
    const uint32_t largest = plan_largest_exponent(device);
    g_autofree char *use = describe_use(device, is_default, largest);
    output_line(json_pack("{ss sI ss ss ss ss ss? sI sI sb sb ss? sI sb ss*}", "type", "device",
                          "index", (json_int_t)device->index, "name", device->name, "kind", kind,
                          "platform", device->platform, "driver", device->driver, "pci",
                          device->pci, "memory-bytes", (json_int_t)limits->memory_bytes,
                          "compute-units", (json_int_t)limits->units, "usable", !device->problem,
                          "default", is_default, "problem", device->problem, "max-exponent",
                          (json_int_t)largest, "fp64", device->has_fp64, "family",
                          limits->is_cpu ? NULL : limits->family.name),
                "%u: %s\n   %s, %.1f GiB, %u compute units%s%s\n   %s, driver %s\n   %s",
                device->index, device->name, kind, (double)limits->memory_bytes / (1 << 30),
                limits->units, device->pci ? ", PCI " : "", device->pci ? device->pci : "",
                device->platform, device->driver, use);
}

bool devices_command(Settings *settings, char **operands, GError **error)
{
    if (*operands)
        return fail(error, LLCL_ERROR_USAGE, "`llcl devices` takes no \"%s\"", *operands);
    const GPtrArray *devices = hardware_devices();
    const bool is_named = settings->device && !settings_is_all(settings->device);
    const GpuDevice *chosen = is_named ? NULL : fastest_gpu(devices, &settings->run.hardware);
    const bool has_choice = chosen || gpu_choose_device(devices, settings->device, &chosen, NULL);
    for (unsigned i = 0; i < devices->len; i++)
        show_device(devices->pdata[i], has_choice && devices->pdata[i] == chosen);

    g_auto(Diagnosis) diagnosis = gpu_diagnose(devices);
    for (unsigned i = 0; i < diagnosis.findings->len; i++) {
        g_autofree char *finding = g_utf8_make_valid(diagnosis.findings->pdata[i], -1);
        output_line(json_pack("{ss ss}", "type", "finding", "finding", finding), "Note: %s.",
                    finding);
    }
    if (!gpu_find_kind(devices, false) && !diagnosis.has_gpu)
        output_line(NULL, "There is no GPU that llcl can see, so tests run on the CPU.");
    return true;
}
