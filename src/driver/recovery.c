#include "driver/recovery.h"

#include "engine/lengths.h"
#include "engine/tuning.h"

#include <string.h>

/* Below these exponents GMP finishes before kernels would have been built. */
#define MIN_GPU_EXPONENT 20000
#define MIN_CPU_EXPONENT 100000

/* Tries at a device whose calls fail, after it has worked. They are 0, 1, 2 and 4 seconds apart. */
#define DEVICE_TRIES 4

typedef enum { CHANGE_LONGER, CHANGE_PORTABLE, CHANGE_CLFFT, N_CHANGES } Change;

static bool is_left_to_llcl(const Hardware *hardware)
{
    return hardware->engine == ENGINE_AUTO && !hardware->length;
}

bool test_wants_device(uint32_t p, const Hardware *hardware)
{
    return hardware->engine != ENGINE_GMP && !(is_left_to_llcl(hardware) && p < MIN_GPU_EXPONENT);
}

static EngineKind choose_engine(uint32_t p, const Hardware *hardware, Detour detour)
{
    if (hardware->engine != ENGINE_AUTO)
        return hardware->engine;
    if (!hardware->device || !test_wants_device(p, hardware) ||
        (is_left_to_llcl(hardware) && hardware->device->portable.is_cpu && p < MIN_CPU_EXPONENT))
        return ENGINE_GMP;
    return detour.clfft ? ENGINE_CLFFT : ENGINE_FUSED;
}

static bool make_plan(Plan *plan, uint32_t p, const Hardware *hardware, Detour detour,
                      GError **error)
{
    const GpuDevice *device = hardware->device;
    *plan = (Plan){.engine = choose_engine(p, hardware, detour), .p = p, .device = device};
    if (plan->engine != ENGINE_GMP && !device)
        return fail(error, LLCL_ERROR_DEVICE,
                    "the %s engine needs an OpenCL device, and there is none; see `llcl devices`",
                    engine_names[plan->engine]);
    if (device) {
        plan->limits = hardware->portable || detour.portable ? device->portable : device->native;
        if (hardware->local_kib)
            plan->limits.local_bytes = MIN(plan->limits.local_bytes, hardware->local_kib * 1024);
    }
    const bool found = hardware->length > detour.min_length
                           ? plan_force(plan, hardware->length, error)
                           : plan_choose(plan, detour.min_length, error);
    if (found && !hardware->length && !detour.min_length)
        tuning_apply(plan, hardware->cache_dir);
    return found && plan_check_memory(plan, 1, error);
}

/* Where the fused engine has no plan and was not asked for, clFFT takes over. */
static bool make_any_plan(Plan *plan, uint32_t p, const Hardware *hardware, Detour detour,
                          GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (make_plan(plan, p, hardware, detour, &failure))
        return true;
    detour.clfft = true;
    if (error_is(failure, LLCL_ERROR_DEVICE) && make_plan(plan, p, hardware, detour, NULL))
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool recovery_plan(Plan *plan, uint32_t p, const Hardware *hardware, GError **error)
{
    return make_any_plan(plan, p, hardware, (Detour){0}, error);
}

static bool is_unsafe(const Plan *plan)
{
    return plan->engine != ENGINE_GMP && plan->p > length_max_exponent(plan->engine, plan->length);
}

static void explain_length(const Recovery *recovery)
{
    const Plan *plan = &recovery->plan;
    const uint32_t asked = recovery->options->hardware.length;
    g_autofree char *asked_text = length_format(asked), *used_text = length_format(plan->length);
    if (plan->engine == ENGINE_GMP) {
        if (asked)
            test_notice(recovery->options, "the gmp engine has no transform, so --fft is ignored");
        return;
    }
    const Detour *detour = &recovery->detour;
    if (detour->min_length || detour->portable || detour->clfft)
        test_notice(recovery->options,
                    "keeping the plan that earlier errors on this device led to");
    else if (asked && asked != plan->length)
        test_notice(recovery->options, "the %s engine has no length %s for M%u; using %s",
                    engine_names[plan->engine], asked_text, plan->p, used_text);
    if (is_unsafe(plan))
        test_notice(
            recovery->options,
            "length %s is too short to be safe for M%u; llcl moves up if round-off gets high",
            used_text, plan->p);
}

bool recovery_init(Recovery *recovery, const TestOptions *options, const Checkpoint *from,
                   GError **error)
{
    *recovery = (Recovery){.options = options, .errors = from->errors};
    if (options->hardware.device) {
        g_autofree char *name =
            g_utf8_make_valid(options->hardware.device->name,
                              MIN((gssize)strlen(options->hardware.device->name), 100));
        g_strlcpy(recovery->detour.device, name, sizeof recovery->detour.device);
    }
    if (g_str_equal(recovery->detour.device, from->detour.device))
        recovery->detour = from->detour;
    recovery->proven = recovery->detour;
    if (!make_any_plan(&recovery->plan, options->p, &options->hardware, recovery->detour, error))
        return false;
    explain_length(recovery);
    return true;
}

/* Makes the change in *target, if it is new to this streak and gives another plan. */
static bool try_change(Recovery *recovery, Change change, Detour *target)
{
    const Plan *plan = &recovery->plan;
    const Hardware *hardware = &recovery->options->hardware;
    const Detour before = *target;
    if (recovery->tried & 1U << change || plan->engine == ENGINE_GMP)
        return false;
    recovery->tried |= 1U << change;
    if (change == CHANGE_LONGER)
        target->min_length = plan->length + 1;
    else if (change == CHANGE_PORTABLE && plan->limits.ptx)
        target->portable = true;
    else if (change == CHANGE_CLFFT && plan->engine == ENGINE_FUSED &&
             hardware->engine == ENGINE_AUTO)
        target->clfft = true;
    else
        return false;

    Detour detour = recovery->detour;
    detour.portable |= recovery->stopgap.portable;
    detour.clfft |= recovery->stopgap.clfft;
    Plan changed;
    if (!make_any_plan(&changed, plan->p, hardware, detour, NULL)) {
        *target = before;
        return false;
    }
    recovery->plan = changed;
    recovery->plan_has_run = false;
    recovery->roundoff = 0;
    return true;
}

/* A failing call on a plan that has worked means a lost device, which no other plan would cure. */
static bool handle_failed_call(Recovery *recovery)
{
    if (recovery->streak == 1)
        return true;
    if (!recovery->plan_has_run)
        return try_change(recovery, CHANGE_PORTABLE, &recovery->stopgap) ||
               try_change(recovery, CHANGE_CLFFT, &recovery->stopgap);
    if (recovery->streak > DEVICE_TRIES)
        return false;
    g_usleep((gulong)G_USEC_PER_SEC << (recovery->streak - 2));
    return true;
}

/* Round-off that only creeps over the limit need not repeat, since a restart holds the same residue
 * in other digits. Damage, by contrast, nearly always takes it to a half. */
static bool is_length_at_fault(const Recovery *recovery, double roundoff)
{
    return is_unsafe(&recovery->plan) || (roundoff < 0.49 && recovery->roundoff > 0.25);
}

static bool choose_next_try(Recovery *recovery, const GError *failure, double roundoff)
{
    if (error_is(failure, LLCL_ERROR_MEMORY) && !recovery->plan_has_run)
        return recovery->streak == 1;
    if (error_is(failure, LLCL_ERROR_MEMORY) || error_is(failure, LLCL_ERROR_DEVICE))
        return handle_failed_call(recovery);
    const bool is_roundoff = error_is(failure, LLCL_ERROR_ROUNDOFF);
    if (recovery->streak == 1 && !(is_roundoff && is_length_at_fault(recovery, roundoff)))
        return true;
    Detour *detour = &recovery->detour;
    return (is_roundoff && try_change(recovery, CHANGE_LONGER, detour)) ||
           try_change(recovery, CHANGE_PORTABLE, detour) ||
           try_change(recovery, CHANGE_LONGER, detour) ||
           try_change(recovery, CHANGE_CLFFT, detour);
}

static uint32_t *counter_for(ErrorCounts *errors, const GError *failure)
{
    if (error_is(failure, LLCL_ERROR_ROUNDOFF))
        return &errors->roundoff;
    if (error_is(failure, LLCL_ERROR_JACOBI))
        return &errors->jacobi;
    if (error_is(failure, LLCL_ERROR_GERBICZ))
        return &errors->gerbicz;
    return error_is(failure, LLCL_ERROR_STUCK) ? &errors->stuck : &errors->device;
}

bool recovery_handle(Recovery *recovery, const GError *failure, uint32_t iteration, double roundoff)
{
    ++*counter_for(&recovery->errors, failure);
    recovery->streak++;
    recovery->failed_at = MAX(recovery->failed_at, iteration);
    recovery->awaits_jacobi |= error_is(failure, LLCL_ERROR_JACOBI);
    return choose_next_try(recovery, failure, roundoff);
}

bool recovery_note_progress(Recovery *recovery, uint32_t iteration, uint32_t verified)
{
    if (!recovery->streak || (recovery->awaits_jacobi ? verified : iteration) < recovery->failed_at)
        return false;

    if (recovery->tried)
        recovery->errors.repeated += recovery->streak;
    else
        test_notice(recovery->options,
                    "the error did not repeat, which points to the hardware or its driver (%u such "
                    "errors in this test); `llcl selftest --minutes 10` checks the device",
                    errors_unexplained(recovery->errors));
    recovery->streak = recovery->tried = recovery->failed_at = 0;
    recovery->awaits_jacobi = false;
    recovery->proven = recovery->detour;
    return true;
}
