/* llcl bench [EXPONENT...]: real tests that keep nothing and pause after a while. */
#include "cli/commands.h"

#include "cli/hardware.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "engine/kinds.h"
#include "engine/lengths.h"
#include "math/exponent.h"

#include <inttypes.h>

#define TIME_LIMIT_US (3 * G_USEC_PER_SEC)

static const uint32_t default_exponents[] = {1398269,  6972593,   20996011,  57885161, 77232917,
                                             82589933, 136279841, 147000011, 332220523};

/* A CPU would take minutes over the rest. */
#define CPU_EXPONENTS 3

static void show_timing(const Progress *progress, void *data G_GNUC_UNUSED)
{
    const Plan *plan = progress->plan;
    g_autofree char *length = length_format(plan->length);
    g_autofree char *shape = plan->engine->shapes ? shape_describe(&plan->shape) : NULL;
    json_t *object = output_progress_object("bench", progress);
    json_object_update_new(
        object, json_pack("{ss* sI sI}", "shape", shape, "device-bytes",
                          (json_int_t)progress->device_bytes, "max-exponent",
                          (json_int_t)(plan->length ? length_max_exponent(plan, plan->length)
                                                    : MAX_EXPONENT)));
    output_line(object, "%10u %10.2f  %-6s %7s %9.4f %10u  %016" PRIx64 "  %s", progress->p,
                progress->us_per_iteration, plan->engine->name, plan->length ? length : "-",
                progress->roundoff, progress->iteration, progress->residue.res64,
                plan_arithmetic(plan));
}

static bool read_exponents(char **operands, GArray *exponents, GError **error)
{
    for (; *operands; operands++) {
        uint32_t p;
        if (!exponent_parse(*operands, &p, error))
            return false;
        if (p == 2)
            return fail(error, LLCL_ERROR_USAGE, "M2 has no iterations to time");
        g_array_append_val(exponents, p);
    }
    return true;
}

GArray *exponents_to_time(Settings *settings, char **operands, GError **error)
{
    const Hardware *hardware = &settings->run.hardware;
    g_autoptr(GArray) exponents = g_array_new(false, false, sizeof(uint32_t));
    if (!read_exponents(operands, exponents, error) ||
        (hardware->engine != &gmp_engine && !hardware_choose(settings, error)))
        return NULL;
    const bool has_gpu = hardware->device && !hardware->device->portable.is_cpu;
    if (exponents->len == 0)
        g_array_append_vals(exponents, default_exponents,
                            has_gpu ? G_N_ELEMENTS(default_exponents) : CPU_EXPONENTS);
    return g_steal_pointer(&exponents);
}

bool bench_command(Settings *settings, char **operands, GError **error)
{
    RunSetup *setup = &settings->run;
    g_autoptr(GArray) exponents = exponents_to_time(settings, operands, error);
    if (!exponents)
        return false;
    const GpuDevice *device = setup->hardware.device;
    const uint32_t last_iteration = setup->request.last_iteration;
    setup->storage.dir = NULL;
    setup->timing.report_every = UINT32_MAX;
    setup->timing.time_limit_us = last_iteration == TO_THE_END ? TIME_LIMIT_US : 0;
    setup->observer = (Observer){.notice = output_notice,
                                 .should_stop = signals_want_stop,
                                 .report = show_timing,
                                 .is_waiting = output_is_waiting};
    output_line(NULL, "%s\n%10s %10s  %-6s %7s %9s %10s  %-16s  %s", device ? device->name : "CPU",
                "exponent", "us/iter", "engine", "length", "round-off", "iteration", "res64",
                "arithmetic");
    for (unsigned i = 0; i < exponents->len && !*error; i++) {
        setup->request.p = g_array_index(exponents, uint32_t, i);
        setup->request.task.kind = settings_kind(settings, setup->request.p);
        setup->request.last_iteration =
            MIN(last_iteration, task_iterations(&setup->request.task, setup->request.p));
        g_auto(RunOutcome) outcome = run_to_end(setup);
        finish_outcome(&outcome, error);
    }
    return !*error;
}
