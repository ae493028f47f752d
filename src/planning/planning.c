#include "planning/planning.h"

#include "engine/rates.h"
#include "engine/tuning.h"

/* Below these exponents GMP finishes before kernels would have been built. */
#define MIN_GPU_EXPONENT 20000
#define MIN_CPU_EXPONENT 100000

static bool is_left_to_llcl(const Hardware *hardware)
{
    return hardware->engine == ENGINE_AUTO && !hardware->length;
}

bool planning_wants_device(uint32_t p, const Hardware *hardware)
{
    return hardware->engine != ENGINE_GMP && !(is_left_to_llcl(hardware) && p < MIN_GPU_EXPONENT);
}

static EngineKind choose_engine(uint32_t p, const Hardware *hardware, PlanChanges changes)
{
    if (hardware->engine != ENGINE_AUTO)
        return hardware->engine;
    if (!hardware->device || !planning_wants_device(p, hardware) ||
        (is_left_to_llcl(hardware) && hardware->device->portable.is_cpu && p < MIN_CPU_EXPONENT))
        return ENGINE_GMP;
    return changes.clfft ? ENGINE_CLFFT : ENGINE_FUSED;
}

/* No CPU is slow at doubles. A device that cannot be timed is left to fail in the test, which knows
 * what to do. */
NumberType planning_numbers(uint32_t p, const Hardware *hardware)
{
    const GpuDevice *device = hardware->device;
    if (choose_engine(p, hardware, (PlanChanges){0}) != ENGINE_FUSED || !device ||
        hardware->fp64 == USE_ALWAYS)
        return NUMBERS_FP64;
    if (hardware->fp64 == USE_NEVER || !device->has_fp64)
        return NUMBERS_NO_FP64;
    Rates rates;
    const bool is_timed =
        !device->portable.is_cpu && rates_find(&rates, device, hardware->cache_dir, NULL);
    return is_timed ? rates_choose(&rates, p, hardware->length) : NUMBERS_FP64;
}

static bool check_doubles(EngineKind engine, const Hardware *hardware, GError **error)
{
    if (hardware->fp64 == USE_NEVER)
        return fail(error, LLCL_ERROR_USAGE,
                    "the %s engine needs double precision, which --no-fp64 or the setting "
                    "fp64 = false rules out",
                    engine_names[engine]);
    return hardware->device->has_fp64 ||
           fail(error, LLCL_ERROR_DEVICE, "%s has no double precision, which %s needs",
                hardware->device->name,
                engine == ENGINE_CLFFT ? "the clfft engine" : "--fp64 or the setting fp64 = true");
}

bool planning_check_settings(const Hardware *hardware, GError **error)
{
    const bool needs_doubles = hardware->engine == ENGINE_CLFFT ||
                               (hardware->engine != ENGINE_GMP && hardware->fp64 == USE_ALWAYS);
    return !hardware->device || !needs_doubles || check_doubles(hardware->engine, hardware, error);
}

static bool make_plan(Plan *plan, uint32_t p, const Hardware *hardware, NumberType numbers,
                      PlanChanges changes, unsigned n_registers, GError **error)
{
    const GpuDevice *device = hardware->device;
    *plan = (Plan){.engine = choose_engine(p, hardware, changes), .p = p, .device = device};
    if (plan->engine != ENGINE_GMP && !device)
        return fail(error, LLCL_ERROR_DEVICE,
                    "the %s engine needs an OpenCL device, and there is none; see `llcl devices`",
                    engine_names[plan->engine]);
    if (plan->engine == ENGINE_FUSED && !changes.fp64)
        plan->numbers = numbers;
    if (plan->engine != ENGINE_GMP && !plan->numbers.single &&
        !check_doubles(plan->engine, hardware, error))
        return false;
    if (device) {
        plan->limits = hardware->portable || changes.portable ? device->portable : device->native;
        if (hardware->local_kib)
            plan->limits.local_bytes = MIN(plan->limits.local_bytes, hardware->local_kib * 1024);
    }
    const bool found = hardware->length > changes.min_length
                           ? plan_force(plan, hardware->length, error)
                           : plan_choose(plan, changes.min_length, error);
    if (found && !hardware->length && !changes.min_length)
        tuning_apply(plan, hardware->cache_dir);
    return found && plan_check_memory(plan, n_registers, error);
}

/* Where the fused engine has no plan, doubles take over and then clFFT, if the settings allow. */
bool planning_make(Plan *plan, uint32_t p, const Hardware *hardware, NumberType numbers,
                   PlanChanges changes, unsigned n_registers, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (make_plan(plan, p, hardware, numbers, changes, n_registers, &failure))
        return true;
    bool *fallbacks[] = {&changes.fp64, &changes.clfft};
    for (size_t i = 0; error_is(failure, LLCL_ERROR_DEVICE) && i < G_N_ELEMENTS(fallbacks); i++) {
        *fallbacks[i] = true;
        if (make_plan(plan, p, hardware, numbers, changes, n_registers, NULL))
            return true;
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool planning_default(Plan *plan, uint32_t p, const Hardware *hardware, GError **error)
{
    return planning_make(plan, p, hardware, planning_numbers(p, hardware), (PlanChanges){0}, 1,
                         error);
}
