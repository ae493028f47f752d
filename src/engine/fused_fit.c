#include "engine/fused_fit.h"

/* A CPU's local memory is its cache. */
#define CPU_LOCAL_BYTES (256U << 10)

uint32_t fit_groups(const GpuLimits *limits, uint32_t bytes)
{
    if (bytes > (limits->is_cpu ? MIN(limits->local_bytes, CPU_LOCAL_BYTES) : limits->local_bytes))
        return 0;
    return CLAMP(limits->unit_local_bytes / (bytes + RESERVED_LOCAL_BYTES), 1, MAX_GROUPS_PER_UNIT);
}

uint32_t fit_groups_at_most(uint32_t bytes)
{
    return MIN((256U << 10) / bytes, 32);
}

bool fit_has_enough_warps(const GpuLimits *limits, uint32_t threads, uint32_t groups)
{
    const GpuFamily *family = &limits->family;
    return groups * threads >= family->least_warps * family->schedulers * family->warp;
}

uint32_t fit_registers_offered(const GpuLimits *limits, uint32_t threads, uint32_t groups)
{
    const GpuFamily *family = &limits->family;
    const uint32_t warps = (groups * threads - 1) / (family->warp * family->schedulers) + 1;
    return MIN(family->registers / warps / family->register_step * family->register_step,
               family->item_registers);
}

uint32_t fit_registers_ample(const GpuLimits *limits)
{
    const GpuFamily *family = &limits->family;
    if (family->compiler == COMPILER_NVIDIA || limits->is_cpu)
        return 0;
    return MIN(family->registers / MAX(family->least_warps, 1), family->item_registers);
}

/* With several rounds, compilers other than NVIDIA's leave the points in memory. */
bool fit_can_hold(const GpuLimits *limits, const Pass *pass)
{
    return pass_job_points(pass) <= MAX_HELD_POINTS &&
           (limits->family.compiler == COMPILER_NVIDIA || pass_most_rounds(pass) == 1);
}

/* Columns hold the other lanes, the next lane's edge and the job at hand. */
uint32_t fit_registers_wanted(const Pass *pass)
{
    if (pass->kind == PASS_ROWS)
        return 48 + 7 * pass_job_points(pass) / 2;
    uint32_t inner = 0;
    for (unsigned s = 1; s < pass_edge(pass); s++)
        inner = MAX(inner, pass->radices[s] * pass_job_width(pass, s));
    const uint32_t edge = pass->radices[pass_edge(pass)] * pass_job_width(pass, pass_edge(pass));
    return 32 + 10 * pass_held_runs(pass) + edge + 2 * inner;
}

static bool has_large_radix(const Pass *pass)
{
    for (unsigned s = 0; s < pass->stages; s++)
        if (pass->radices[s] > 12)
            return true;
    return pass_job_points(pass) > MAX_RADIX;
}

/* The next two give what each compiler takes beyond the count, before it spills nothing. */
static uint32_t margin_with_primes(const GpuLimits *limits, const Pass *pass)
{
    const bool is_large = has_large_radix(pass), is_rows = pass->kind == PASS_ROWS;
    switch (limits->family.compiler) {
    case COMPILER_NVIDIA:
        if (is_rows)
            return is_large || !limits->ptx ? 32 : 8;
        return 24 + 16U * is_large + (limits->can_wait ? 8 * pass_held_runs(pass) : 0);
    case COMPILER_INTEL:
        return is_rows ? 40 + 128U * is_large : 100 + 12 * pass_held_runs(pass) + 32U * is_large;
    default:
        return is_rows ? 0 : 8 + 16U * is_large;
    }
}

static uint32_t margin_with_doubles(const GpuLimits *limits, const Pass *pass)
{
    switch (limits->family.compiler) {
    case COMPILER_NVIDIA:
        if (pass_job_points(pass) > 24)
            return 64;
        return pass->halvings > 1 || (pass->halvings && pass_most_rounds(pass) > 1) ? 16 : 0;
    case COMPILER_INTEL:
        return 32;
    default:
        return pass->halvings + has_large_radix(pass) > 1 && pass_has_idle_items(pass) ? 8 : 0;
    }
}

uint32_t fit_registers_needed(const GpuLimits *limits, const Pass *pass)
{
    if (pass->numbers.primes)
        return limits->may_spill ? fit_registers_wanted(pass) * 3 / 4
                                 : fit_registers_wanted(pass) + margin_with_primes(limits, pass);
    const bool pairs_rounds = pass->kind == PASS_COLUMNS && pass_pairs_rounds(pass);
    return MAX(64 + 4 * pass_job_points(pass), pairs_rounds ? 62 + 11U * pass->radices[0] : 0) +
           (limits->may_spill ? 0 : margin_with_doubles(limits, pass));
}

uint32_t fit_registers_loose(const GpuLimits *limits, const Pass *pass)
{
    uint32_t registers = pass->registers;
    for (uint32_t groups = MAX_GROUPS_PER_UNIT;
         groups && registers && !limits->may_spill && registers < pass->registers + 48 &&
         fit_has_enough_warps(limits, pass->threads, groups);
         groups--)
        registers = MAX(registers, fit_registers_offered(limits, pass->threads, groups));
    return registers;
}
