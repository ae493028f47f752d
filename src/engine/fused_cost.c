/* The coefficients for doubles on GPUs are fitted to some 650 shapes timed on an NVIDIA H100, or
 * for the resident form an H200. They predict the times to about 5%. */
#include "engine/fused_cost.h"

#include "engine/fused_cost_primes.h"
#include "engine/fused_fit.h"

#include <math.h>

#define LAUNCH_CYCLES 8000
#define STREAM_PASS_CYCLES 1670

/* What one group takes. Instructions are counted per warp, idle lanes included. */
typedef struct {
    double flops, accesses; /* Floating-point and local-memory instructions. */
    double chain;           /* The instructions that the busiest warp runs one after another. */
    double idle;            /* Of those, what the average warp sits out. */
    double barriers;
    double cold_rounds; /* Rounds that wait for twiddles from device memory. */
    double edge_rounds, core_rounds;
    double carry_waits;
} Work;

/* Only some last radices keep the work-items of the other stages in different banks. */
static double bank_conflicts(const Pass *pass, unsigned s)
{
    const unsigned last = pass->radices[pass->stages - 1];
    const uint32_t slots = pass_slots(pass);
    if (pass->kind == PASS_COLUMNS && s == pass->stages - 1)
        return slots % 4 || slots / pass->radices[0] % 2 ? 1.5 : 1;
    if (s == 0)
        return pass->kind == PASS_COLUMNS && last % 2 == 0 && last % 8 ? 1.3 : 1;
    if (s == pass->stages - 1 || last % 4 == 0 || pass->teams == pass->radices[0])
        return 1;
    return last % 2 ? 1.05 : 1.25;
}

/* Both directions of a stage. */
static void add_stage(Work *work, const Pass *pass, unsigned s)
{
    const bool is_core = s == pass_core(pass), is_edge = s == pass_edge(pass);
    const bool has_twiddles = pass->kind == PASS_ROWS || s > 0;
    const unsigned radix = pass->radices[s], lines = is_core ? 2 : 1, seeds = pass_seeds(pass, s);
    const StageJobs jobs = pass_stage_jobs(pass, s);
    const uint32_t rounds = jobs.rounds;
    const double warps = jobs.warps;

    double flops = 2 * lines * butterfly_flops(radix);
    double accesses = (is_edge ? 2 : 4) * radix * bank_conflicts(pass, s);
    if (is_core)
        flops += radix * (pass->kind == PASS_ROWS ? 17 : 48);
    if (has_twiddles) {
        const double fetches = is_core ? 1 : 2;
        flops += 8 * lines * (radix - 1) + 4 * fetches * (radix - 1 - seeds);
        accesses += seeds * fetches * (s == pass->stages - 1 ? 0.5 : 0.25);
    }
    work->flops += warps * flops;
    work->accesses += warps * accesses;
    work->chain += rounds * (flops + 2 * accesses);
    work->idle +=
        (rounds - warps * MIN(pass->threads, WARP) / pass->threads) * (flops + 2 * accesses);
    work->barriers += jobs.barriers;
    work->cold_rounds += has_twiddles && s >= pass->cached ? rounds : 0;
    work->edge_rounds += is_edge ? rounds : 0;
    if (is_core && pass->kind == PASS_COLUMNS) {
        work->core_rounds = rounds;
        work->carry_waits = pass_pairs_rounds(pass) ? rounds / 2 : rounds;
    }
}

static Work count_work(const Pass *pass)
{
    Work work = {0};
    for (unsigned s = 0; s < pass->stages; s++)
        add_stage(&work, pass, s);
    return work;
}

static double groups_per_unit(const Pass *pass, uint32_t points, const GpuLimits *limits)
{
    return (double)pass_groups(pass, points) / limits->units;
}

/* Warps that do not divide evenly among the four schedulers, a carry that is short of registers,
 * radices that leave lanes idle, and the barriers of a tile in parts. */
static double awkwardness(const Pass *pass)
{
    double factor = 1 + 0.042 * (pass->threads % (4 * WARP) != 0) +
                    0.049 * (pass->kind == PASS_COLUMNS && pass->radices[0] == 8);
    if (pass->halvings)
        factor += (pass->halvings == 1 ? 0.02 : 0.08) + 0.07 * pass_has_idle_items(pass);
    for (unsigned s = pass->kind == PASS_COLUMNS; s < pass->stages; s++) {
        if (pass->radices[s] % 2 && s < pass->stages - 1)
            factor += 0.08;
        else if (MAX_RADIX % pass->radices[s])
            factor += 0.032;
    }
    return factor;
}

/* A pass without its launch, where each group holds `local_bytes`. */
static double run_time(const Pass *pass, uint32_t points, uint32_t per_unit, uint32_t local_bytes,
                       const GpuLimits *limits)
{
    const Work work = count_work(pass);
    const double groups = groups_per_unit(pass, points, limits);
    const double group_points = 2 * pass_length(pass) * pass_tiles_together(pass);
    if (limits->is_cpu)
        return ceil(groups) * (work.flops + work.accesses + 8 * group_points);

    /* The share of the matrix that has to come from beyond the last cache. */
    const double uncached = CLAMP((points / 65536.0 - 24) / 40, 0, 1);
    /* Large local memories are cut from the first cache, which holds the loads under way. */
    const double taken =
        limits->family.compiler == COMPILER_NVIDIA && limits->unit_local_bytes > 64 << 10
            ? (double)per_unit * (local_bytes + RESERVED_LOCAL_BYTES) / limits->unit_local_bytes
            : 0;
    const double per_point = 0.645 + 0.2 * uncached + 1.12 * MAX(taken - 0.72, 0);
    const double busy = 0.206 * work.flops + 2.555 * work.accesses + per_point * group_points;
    /* A group that has the unit to itself has no other to fill its gaps. */
    const double latency = 1.11 * work.chain + 4 * work.idle * (per_unit == 1) + 3 * work.barriers +
                           804 * work.cold_rounds + 1188 * work.carry_waits +
                           77 * work.core_rounds * pass->radices[0] + 0.79 * busy;
    const double waves = 0.81 * ceil(groups / per_unit) + 0.19 * MAX(groups / per_unit, 1);
    return (groups * busy + waves * latency) * awkwardness(pass);
}

double cost_of_pass(const Pass *pass, uint32_t points, uint32_t per_unit, const GpuLimits *limits)
{
    if (pass->numbers.primes)
        return primes_cost_of_pass(pass, points, per_unit, limits);
    const double time = run_time(pass, points, per_unit, pass_local_bytes(pass), limits);
    return limits->is_cpu ? time : LAUNCH_CYCLES + 1.03 * time;
}

/* Where a pass leaves places free, the groups of the next take them and poll. */
double cost_of_stream(const FusedShape *shape, uint32_t per_unit, const GpuLimits *limits)
{
    const uint32_t points = shape_points(shape);
    const Pass *passes[] = {&shape->columns, &shape->rows};
    double cost = 2 * STREAM_PASS_CYCLES;
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
        const double idle = MAX(1 - groups_per_unit(passes[i], points, limits) / per_unit, 0);
        cost += run_time(passes[i], points, per_unit, shape_local_bytes(shape), limits) *
                (1 + 0.58 * idle);
    }
    return cost;
}

/* Some rows of 3n points are slower than their work explains, with NVIDIA's driver 580. */
static double resident_penalty(const Pass *pass)
{
    if (pass->kind != PASS_ROWS || pass_length(pass) % 3)
        return 0;
    return 600 * (pass->radices[pass->stages - 1] == 2) + 150 * (pass_length(pass) < 256);
}

double cost_of_resident_pass(const Pass *pass, uint32_t points, uint32_t per_unit,
                             const GpuLimits *limits)
{
    if (pass->numbers.primes)
        return primes_cost_of_resident_pass(pass, points, limits);
    const Work work = count_work(pass);
    return ceil(groups_per_unit(pass, points, limits)) * (0.22 * work.flops + 3.2 * work.accesses) +
           2.5 * work.chain + 85 * work.barriers + 1070 * work.edge_rounds +
           960 * work.core_rounds + 0.6 * points / limits->units + 400.0 * (per_unit - 1) +
           resident_penalty(pass);
}

double cost_of_middle(NumberType numbers, unsigned radix, uint32_t points, const GpuLimits *limits)
{
    const double flops = (butterfly_flops(radix) / radix + 4) * numbers_lanes(numbers) +
                         primes_butterfly_cycles(radix) / radix * numbers.primes;
    const double size = numbers_word_bytes(numbers) / 8.0;
    if (limits->is_cpu)
        return 2 * (flops + 30 * size) * points / limits->units;
    return 2 * (LAUNCH_CYCLES + (2.1 * size + 0.01 * flops) * points / limits->units);
}
