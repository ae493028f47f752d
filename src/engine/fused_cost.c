/* The coefficients for GPUs are a least-squares fit to some 300 shapes timed on an NVIDIA H200,
 * which it predicts to about 5%. Traffic through local memory, not arithmetic, dominates the fit.
 */
#include "engine/fused_cost.h"

#include <math.h>

#define LAUNCH_CYCLES 4500

/* Floating-point instructions in a butterfly of each radix. */
static const double butterfly_flops[MAX_RADIX + 1] = {0,  0,  4,   12, 16,  32,  36,  60, 52,
                                                      94, 84, 140, 96, 192, 148, 156, 144};

/* What one tile takes. Instructions are counted per warp, idle lanes included. */
typedef struct {
    double flops, accesses; /* Floating-point and local-memory instructions. */
    double chain;           /* The instructions that the busiest warp runs one after another. */
    double barriers;
    double cold_rounds; /* Rounds that wait for twiddles from device memory. */
    double edge_rounds, core_rounds;
} Work;

static uint32_t divide_up(uint32_t a, uint32_t b)
{
    return (a + b - 1) / b;
}

/* Only some last radices keep the work-items of the other stages in different banks. */
static double bank_conflicts(const Pass *pass, unsigned s)
{
    const unsigned last = pass->radices[pass->stages - 1];
    if (s == 0)
        return pass->kind == PASS_COLUMNS && last % 2 == 0 && last % 8 ? 1.3 : 1;
    return s < pass->stages - 1 && last % 4 && pass->teams != pass->radices[0] ? 1.25 : 1;
}

/* Both directions of a stage. */
static void add_stage(Work *work, const Pass *pass, unsigned s)
{
    const bool is_core = s == pass_core(pass), is_edge = s == pass->stages - 1 - pass_core(pass);
    const bool has_twiddles = pass->kind == PASS_ROWS || s > 0;
    const unsigned radix = pass->radices[s], lines = is_core ? 2 : 1, seeds = pass_seeds(pass, s);
    const uint32_t teams = s == 0 ? 1 : pass->teams;
    const uint32_t jobs = pass_length(pass) / radix * (2 / lines) / teams;
    const double rounds = divide_up(jobs, pass->threads / teams);
    const double warps = teams * divide_up(jobs, MIN(pass->threads, WARP));

    double flops = 2 * lines * butterfly_flops[radix];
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
    work->barriers += s < pass->stages - 1 && teams == 1 ? 2 : 0;
    work->cold_rounds += has_twiddles && s >= pass->cached ? rounds : 0;
    work->edge_rounds += is_edge ? rounds : 0;
    work->core_rounds += is_core && pass->kind == PASS_COLUMNS ? rounds : 0;
}

static Work count_work(const Pass *pass)
{
    Work work = {0};
    for (unsigned s = 0; s < pass->stages; s++)
        add_stage(&work, pass, s);
    return work;
}

static double tiles_per_unit(const Pass *pass, uint32_t points, const GpuLimits *limits)
{
    const uint32_t tiles = points / pass_length(pass) / 2 + (pass->kind == PASS_ROWS);
    return (double)tiles / limits->units;
}

double cost_of_pass(const Pass *pass, uint32_t points, uint32_t per_unit, const GpuLimits *limits)
{
    const Work work = count_work(pass);
    const double tiles = tiles_per_unit(pass, points, limits), tile_points = 2 * pass_length(pass);
    if (limits->is_cpu)
        return ceil(tiles) * (work.flops + work.accesses + 8 * tile_points);

    /* The share of the matrix that has to come from beyond the last cache. */
    const double uncached = CLAMP((points / 65536.0 - 24) / 40, 0, 1);
    const double per_point = (pass->kind == PASS_ROWS ? 0.96 : 1.5) + 0.15 * uncached;
    const double busy = 0.05 * work.flops + 3.2 * work.accesses + per_point * tile_points;
    const double latency = 2.5 * work.chain + 60 * work.barriers + 320 * work.cold_rounds +
                           200 * work.core_rounds + 0.62 * busy;
    const double waves = 0.83 * ceil(tiles / per_unit) + 0.17 * MAX(tiles / per_unit, 1);
    return LAUNCH_CYCLES + ceil(tiles) * busy + waves * latency;
}

double cost_of_stream(const FusedShape *shape, uint32_t per_unit, const GpuLimits *limits)
{
    const uint32_t points = shape_points(shape);
    return cost_of_pass(&shape->columns, points, per_unit, limits) +
           cost_of_pass(&shape->rows, points, per_unit, limits) - 2 * LAUNCH_CYCLES;
}

double cost_of_resident_pass(const Pass *pass, uint32_t points, const GpuLimits *limits)
{
    const Work work = count_work(pass);
    return ceil(tiles_per_unit(pass, points, limits)) * (0.22 * work.flops + 3.2 * work.accesses) +
           2.5 * work.chain + 85 * work.barriers + 1070 * work.edge_rounds +
           960 * work.core_rounds + 1.2 * points / limits->units;
}

double cost_of_middle(unsigned radix, uint32_t points, const GpuLimits *limits)
{
    const double flops = butterfly_flops[radix] / radix + 4;
    if (limits->is_cpu)
        return 2 * (flops + 30) * points / limits->units;
    return 2 * (LAUNCH_CYCLES + (2.1 + 0.01 * flops) * points / limits->units);
}
