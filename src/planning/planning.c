#include "planning/planning.h"

#include "engine/choice.h"
#include "engine/kinds.h"
#include "engine/rates.h"
#include "engine/tuning.h"

/* Below these exponents GMP finishes before kernels would have been built. */
#define MIN_GPU_EXPONENT 20000
#define MIN_CPU_EXPONENT 100000

static bool is_left_to_llcl(const Hardware *hardware)
{
    return !hardware->engine && !hardware->length;
}

bool planning_wants_device(uint32_t p, const Hardware *hardware)
{
    return hardware->engine != &gmp_engine && !(is_left_to_llcl(hardware) && p < MIN_GPU_EXPONENT);
}

static const EngineKind *choose_engine(uint32_t p, const Hardware *hardware, PlanChanges changes)
{
    if (hardware->engine)
        return hardware->engine;
    if (!hardware->device || !planning_wants_device(p, hardware) ||
        (is_left_to_llcl(hardware) && hardware->device->portable.is_cpu && p < MIN_CPU_EXPONENT))
        return &gmp_engine;
    return changes.clfft ? &clfft_engine : &fused_engine;
}

/* More local memory than the device reports needs a trial first. */
static GpuLimits choose_limits(const Hardware *hardware, bool portable)
{
    const GpuDevice *device = hardware->device;
    GpuLimits limits = hardware->portable || portable ? device->portable : device->native;
    if (hardware->local_kib)
        limits.local_bytes = MIN(limits.local_bytes, hardware->local_kib * 1024);
    if (limits.local_bytes > device->portable.local_bytes &&
        !probe_local_memory(device, hardware->cache_dir))
        limits.local_bytes = device->portable.local_bytes;
    return limits;
}

bool planning_has_both_types(const Hardware *hardware)
{
    return hardware->fp64 == USE_AUTO && hardware->device->has_fp64 &&
           !hardware->device->portable.is_cpu;
}

/* No CPU is slow at doubles. A device that cannot be timed is left to fail in the test, which knows
 * what to do. */
NumberType planning_numbers(uint32_t p, const Hardware *hardware)
{
    const GpuDevice *device = hardware->device;
    if (choose_engine(p, hardware, (PlanChanges){0}) != &fused_engine || !device ||
        hardware->fp64 == USE_ALWAYS)
        return NUMBERS_FP64;
    if (!planning_has_both_types(hardware))
        return hardware->fp64 == USE_NEVER || !device->has_fp64 ? NUMBERS_NO_FP64 : NUMBERS_FP64;
    const Plan plan = {&fused_engine, p, .device = device,
                       .limits = choose_limits(hardware, false)};
    NumberType numbers;
    Rates rates;
    if (!hardware->length && tuning_find_numbers(&numbers, &plan, hardware->cache_dir))
        return numbers;
    return probe_rates(&rates, device, hardware->cache_dir)
               ? rates_choose(&rates, p, hardware->length)
               : NUMBERS_FP64;
}

static bool check_doubles(const EngineKind *engine, const Hardware *hardware, GError **error)
{
    if (hardware->fp64 == USE_NEVER)
        return fail(error, LLCL_ERROR_USAGE,
                    "the %s engine needs double precision, which --no-fp64 or the setting "
                    "fp64 = false rules out",
                    engine->name);
    return hardware->device->has_fp64 ||
           fail(error, LLCL_ERROR_DEVICE, "%s has no double precision, which %s needs",
                hardware->device->name,
                engine == &clfft_engine ? "the clfft engine" : "--fp64 or the setting fp64 = true");
}

bool planning_check_settings(const Hardware *hardware, GError **error)
{
    const bool needs_doubles = hardware->engine == &clfft_engine ||
                               (hardware->engine != &gmp_engine && hardware->fp64 == USE_ALWAYS);
    return !hardware->device || !needs_doubles || check_doubles(hardware->engine, hardware, error);
}

static bool make_plan(Plan *plan, uint32_t p, const Hardware *hardware, NumberType numbers,
                      PlanChanges changes, unsigned n_registers, GError **error)
{
    const GpuDevice *device = hardware->device;
    *plan = (Plan){.engine = choose_engine(p, hardware, changes), .p = p, .device = device};
    if (plan->engine->is_on_device && !device)
        return fail(error, LLCL_ERROR_DEVICE,
                    "the %s engine needs an OpenCL device, and there is none; see `llcl devices`",
                    plan->engine->name);
    if (plan->engine->shapes && !changes.fp64)
        plan->numbers = numbers;
    if (plan->engine->is_on_device && !plan->numbers.single &&
        !check_doubles(plan->engine, hardware, error))
        return false;
    if (plan->engine->is_on_device)
        plan->limits = choose_limits(hardware, changes.portable);
    const bool found = hardware->length > changes.min_length
                           ? plan_force(plan, hardware->length, error)
                           : plan_choose(plan, changes.min_length, error);
    if (found && !hardware->length && !changes.min_length && !changes.portable)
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

/* First no more local memory than the device reports, then portable kernels, then smaller tiles. */
static bool make_more_cautious(Plan *plan)
{
    const GpuLimits *portable = &plan->device->portable;
    const uint32_t used = shape_local_bytes(&plan->shape);
    const bool is_large = used > portable->local_bytes;
    const uint32_t allowed =
        is_large || !plan_is_portable(plan) ? plan->limits.local_bytes : used / 2;
    Plan other = *plan;
    if (!is_large)
        other.limits = *portable;
    other.limits.local_bytes = MIN(allowed, portable->local_bytes);
    if (!plan_force(&other, plan->length, NULL) || other.length != plan->length)
        return false;
    *plan = other;
    return true;
}

/* The first plan gets two of them, since a build can also fail for a passing reason. */
#define MOST_TRIES 5

Engine *planning_open(Plan *plan, unsigned n_registers, const char *cache_dir,
                      NoticeFunction notice, GError **error)
{
    Plan tried = *plan;
    for (unsigned tries = 1;; tries++) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(Engine) engine = engine_new(&tried, n_registers, cache_dir, &failure);
        /* The first multiplication builds more kernels. */
        if (engine && (n_registers < 2 || engine_multiply(engine, 1, 1, &failure))) {
            if (tries > 2)
                notify(notice, "the fastest kernels do not build on %s, so it runs slower ones",
                       plan_device_name(plan));
            *plan = tried;
            return g_steal_pointer(&engine);
        }
        if (!error_is(failure, LLCL_ERROR_BUILD) || !tried.engine->shapes || tries == MOST_TRIES ||
            (tries > 1 && !make_more_cautious(&tried))) {
            error_pass_on(error, &failure);
            return NULL;
        }
    }
}
