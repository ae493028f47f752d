#include "cli/hardware.h"

#include "cli/output.h"
#include "engine/kinds.h"
#include "engine/start_check.h"
#include "gpu/diagnosis.h"
#include "planning/fastest.h"

#include <string.h>

/* Iterations times exponent: about a minute on a CPU. */
#define LONG_WORK 1e11

const GPtrArray *hardware_devices(void)
{
    static GPtrArray *devices;
    if (!devices)
        devices = gpu_list_devices();
    return devices;
}

/* With no usable GPU, and none named. */
static bool settle_for_cpu(bool is_long, GError **error)
{
    const GpuDevice *gpu = gpu_find_kind(hardware_devices(), false);
    g_auto(Diagnosis) diagnosis = gpu_diagnose(hardware_devices());
    g_autofree char *cause =
        gpu ? g_strdup_printf("device %u (%s) cannot be used: %s", gpu->index, gpu->name,
                              gpu->problem)
            : g_strdup(diagnosis.findings->len ? diagnosis.findings->pdata[0] : NULL);
    if (is_long && (gpu || diagnosis.has_gpu))
        return fail(error, LLCL_ERROR_DEVICE, "%s (or pass --device cpu)", cause);
    static bool is_told;
    if (!is_told)
        output_noticef("OpenCL shows no GPU that llcl can use, so this runs on the CPU%s%s",
                       cause ? ": " : "", cause ? cause : "");
    is_told = true;
    return true;
}

static bool choose(const Settings *settings, const char *text, bool is_long,
                   const GpuDevice **device, GError **error)
{
    const GPtrArray *devices = hardware_devices();
    const GpuDevice *gpu = gpu_find_kind(devices, false);
    if (!text && (*device = fastest_gpu(devices, &settings->run.hardware)))
        return true;
    const bool lacks_gpu = !text && (!gpu || gpu->problem);
    return (!lacks_gpu || settle_for_cpu(is_long, error)) &&
           gpu_choose_device(devices, lacks_gpu ? "cpu" : text, device, error);
}

/* A setting that is meant for a queue gives its first device. */
static bool choose_one(Settings *settings, bool is_long, GError **error)
{
    const char *text = settings_is_all(settings->device) ? NULL : settings->device;
    g_autofree char *first = text ? g_strstrip(g_strndup(text, strcspn(text, ","))) : NULL;
    return choose(settings, first, is_long, &settings->run.hardware.device, error);
}

bool hardware_choose(Settings *settings, GError **error)
{
    return choose_one(settings, true, error);
}

bool hardware_choose_for(Settings *settings, uint32_t p, uint32_t iterations, GError **error)
{
    const Hardware *hardware = &settings->run.hardware;
    const bool checks_name =
        settings->device && hardware->engine != &gmp_engine && settings->run.storage.worker < 0;
    return !(checks_name || planning_wants_device(p, hardware)) ||
           choose_one(settings, (double)p * iterations > LONG_WORK, error);
}

Engine *hardware_open_engine(Settings *settings, uint32_t p, uint32_t iterations,
                             unsigned n_registers, GError **error)
{
    /* Nothing here would move up from a length that is too short. */
    Hardware *hardware = &settings->run.hardware;
    hardware->length = 0;
    Plan plan;
    if (!hardware_choose_for(settings, p, iterations, error) ||
        !planning_default(&plan, p, hardware, error))
        return NULL;
    g_autoptr(Background) check = start_check_prepare(p);
    g_autoptr(Engine) engine =
        planning_open(&plan, n_registers, hardware->cache_dir, output_notice, error);
    g_autoptr(GError) failure = NULL;
    if (engine && !start_check_run(check, engine, &failure))
        fail(error, LLCL_ERROR_DEVICE, "%s fails: %s", plan_device_name(&plan), failure->message);
    return failure ? NULL : g_steal_pointer(&engine);
}

static bool suits_settings(const GpuDevice *device, const Settings *settings, GError **error)
{
    Hardware hardware = settings->run.hardware;
    hardware.device = device;
    return planning_check_settings(&hardware, error);
}

static bool add_named(GPtrArray *chosen, const Settings *settings, const char *text, GError **error)
{
    const GpuDevice *device = NULL;
    const bool needs_none = settings->run.hardware.engine == &gmp_engine;
    if (!needs_none &&
        !(choose(settings, text, true, &device, error) && suits_settings(device, settings, error)))
        return false;
    g_ptr_array_add(chosen, (void *)device);
    return true;
}

GPtrArray *hardware_choose_all(const Settings *settings, GError **error)
{
    const bool takes_all = settings_is_all(settings->device);
    g_autoptr(GPtrArray) chosen =
        takes_all ? fastest_gpus(hardware_devices(), &settings->run.hardware, output_notice)
                  : g_ptr_array_new();
    g_auto(GStrv) names =
        settings->device && !takes_all ? g_strsplit(settings->device, ",", 0) : NULL;
    for (char **name = names; name && *name; name++)
        if (!add_named(chosen, settings, g_strstrip(*name), error))
            return NULL;
    return chosen->len || add_named(chosen, settings, NULL, error) ? g_steal_pointer(&chosen)
                                                                   : NULL;
}
