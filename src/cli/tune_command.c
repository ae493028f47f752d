/* llcl tune [EXPONENT...] */
#include "cli/commands.h"
#include "cli/output.h"
#include "engine/kinds.h"
#include "planning/tuner.h"

static void show(const char *type, const char *prefix, const Trial *trial)
{
    g_autofree char *shape = shape_describe(&trial->plan.shape), *text = trial_describe(trial);
    g_autofree char *problem = trial->problem ? g_utf8_make_valid(trial->problem, -1) : NULL;
    output_line(json_pack("{ss sI sI ss ss so* ss*}", "type", type, "exponent",
                          (json_int_t)trial->plan.p, "fft-length", (json_int_t)trial->plan.length,
                          "arithmetic", plan_arithmetic(&trial->plan), "shape", shape,
                          "us-per-iteration", problem ? NULL : json_real(trial->us_per_iteration),
                          "problem", problem),
                "%s%s", prefix, text);
}

static bool show_trial(const Trial *trial, void *data G_GNUC_UNUSED)
{
    show("trial", "  ", trial);
    return true;
}

bool tune_command(Settings *settings, char **operands, GError **error)
{
    settings->run.hardware.engine = &fused_engine;
    settings->run.hardware.length = 0;
    g_autoptr(GArray) exponents = exponents_to_time(settings, operands, error);
    const GpuDevice *device = settings->run.hardware.device;
    if (exponents && device)
        output_line(NULL, "llcl " LLCL_VERSION " on %s (%s), %u units, %s, driver %s", device->name,
                    device->portable.is_cpu ? "CPU" : device->portable.family.name,
                    device->portable.units, device->platform, device->driver);
    for (unsigned i = 0; exponents && i < exponents->len && !*error; i++) {
        const uint32_t p = g_array_index(exponents, uint32_t, i);
        output_line(
            NULL,
            "M%u, and the exponents that share its length (a stop keeps the best so far):", p);
        Trial winner;
        if (tuner_run(&winner, p, &settings->run.hardware, (Tuning){.tell = show_trial}, error))
            show("tuned", "Keeping ", &winner);
    }
    return !*error;
}
