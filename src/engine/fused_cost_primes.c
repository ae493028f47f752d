/* The coefficients for GPUs are fitted to some 1,500 shapes timed on an NVIDIA H100. They predict
 * the times to about 4%, or 13% for the resident form. Floats and integer products take turns
 * there, so their times add up. */
#include "engine/fused_cost_primes.h"

#include "engine/fused_fit.h"

#include <math.h>

#define PASS_CYCLES 4880
#define CARRY_WAIT_CYCLES 3980

/* A warp's cycles of the multiplier: 4 for a whole product or its high half, 2 for the low half. */
static const double transform_cycles[MAX_RADIX + 1] = {0,   0,   0,   20,  0,   68,  40,  216, 32,
                                                       348, 148, 520, 128, 780, 456, 460, 208};
#define TWIDDLE_CYCLES 26
#define REDUCTION_CYCLES 12

/* For a point of both lines, besides the butterflies. */
#define ROW_CORE_CYCLES 124
#define ROW_CORE_FLOPS 21
#define COLUMN_CORE_CYCLES 112
#define COLUMN_CORE_FLOPS 60

/* What one lane of a tile takes. A prime lane has about as many additions as the real one has
 * flops. */
typedef struct {
    double cycles, flops, accesses;
} Effort;

typedef struct {
    Effort all, chain; /* Of all warps, and of the busiest. */
    double conflicts;  /* Accesses to local memory that meet in its banks. */
    double barriers, edge_rounds;
} Work;

double primes_butterfly_cycles(unsigned radix)
{
    return transform_cycles[radix] + TWIDDLE_CYCLES * (radix - 1) + REDUCTION_CYCLES;
}

static void add_effort(Effort *total, double count, Effort job)
{
    total->cycles += count * job.cycles;
    total->flops += count * job.flops;
    total->accesses += count * job.accesses;
}

/* Both directions of a stage. */
static Effort job_effort(const Pass *pass, unsigned s)
{
    const unsigned radix = pass->radices[s], butterflies = 2 * pass_job_width(pass, s);
    const double flops = butterfly_flops(radix);
    if (pass->kind == PASS_COLUMNS && s == 0)
        return (Effort){butterflies * transform_cycles[radix] + COLUMN_CORE_CYCLES * radix,
                        butterflies * flops + COLUMN_CORE_FLOPS * radix, 2 * radix};
    const bool is_core = s == pass_core(pass);
    return (Effort){butterflies * primes_butterfly_cycles(radix) +
                        is_core * ROW_CORE_CYCLES * radix,
                    butterflies * (flops + 4 * (radix - 1)) + is_core * ROW_CORE_FLOPS * radix,
                    (is_core ? 1 : 2) * (3 * radix - 1)};
}

static bool has_conflicts(const Pass *pass, unsigned s)
{
    const unsigned last = pass->stages - 1;
    if (s == last)
        return pass->kind == PASS_COLUMNS && pass_slots(pass) / pass->radices[0] % 4;
    return pass->radices[last] % 8 && (s > 0 || pass->radices[last] % 2 == 0);
}

static Work count_work(const Pass *pass)
{
    Work work = {0};
    for (unsigned s = 0; s < pass->stages; s++) {
        const StageJobs jobs = pass_stage_jobs(pass, s);
        const Effort job = job_effort(pass, s);
        add_effort(&work.all, jobs.warps, job);
        add_effort(&work.chain, jobs.rounds, job);
        work.conflicts +=
            has_conflicts(pass, s) * jobs.warps * pass->radices[s] * pass_job_width(pass, s);
        work.barriers += jobs.barriers;
        work.edge_rounds += s == pass_edge(pass) ? jobs.rounds : 0;
    }
    return work;
}

/* The share of the registers wanted, with `extra` more, that the cap denies. */
static double shortfall(const Pass *pass, uint32_t extra)
{
    const double wanted = fit_registers_wanted(pass) + extra;
    return pass->registers ? MAX(1 - pass->registers / wanted, 0) : 0;
}

/* An effort in the cycles of a unit, for so many lanes of which `primes` are exact. */
static double cycles(Effort effort, unsigned lanes, unsigned primes)
{
    return 0.174 * primes * effort.cycles + lanes * (0.239 * effort.flops + 0.58 * effort.accesses);
}

/* Spills, large groups that wait at barriers, and rounds of the edge that wait for memory. Besides,
 * rows suffer from five warps on four schedulers, and columns from work-items with no job in the
 * core.
 */
static double awkwardness(const Pass *pass, const Work *work)
{
    const double lack = shortfall(pass, 0), size = pass->threads / 256.0;
    if (pass->kind == PASS_ROWS)
        return 1 + 0.26 * lack + 0.108 * size + 0.002 * (work->edge_rounds - 1) +
               0.038 * (pass->threads % (5 * WARP) == 0);
    const bool has_gaps = pass_length(pass) / pass->radices[0] % pass->threads;
    return 1 + 5.26 * lack * lack + 0.131 * size + 0.051 * (work->edge_rounds - 1) +
           0.061 * has_gaps;
}

/* So many groups on a unit, of which each takes these lanes of a tile. */
static double run_time(const Pass *pass, const Work *work, unsigned lanes, unsigned primes,
                       double groups, uint32_t per_unit)
{
    const double busy = cycles(work->all, lanes, primes) + 0.67 * lanes * work->conflicts;
    const double latency = 4.88 * cycles(work->chain, lanes, primes) +
                           CARRY_WAIT_CYCLES * (pass->kind == PASS_COLUMNS);
    const double waves = groups / per_unit;
    return (0.45 * groups + 0.55 * ceil(groups)) * busy +
           (0.45 * MAX(waves, 1) + 0.55 * ceil(waves)) * latency;
}

/* A column tile takes its points in small pieces, which costs more where those come from beyond the
 * last cache, or are smaller still. */
static double column_traffic(const Pass *pass, uint32_t points)
{
    const double mebibytes = 2.0 * points * numbers_word_bytes(pass->numbers) / 0x1p20;
    return pass_length(pass) *
           (1.84 * CLAMP((mebibytes - 24) / 40, 0, 1) + 1.15 * (pass_block_rows(pass) == 2));
}

double primes_cost_of_pass(const Pass *pass, uint32_t points, uint32_t per_unit,
                           const GpuLimits *limits)
{
    const Work work = count_work(pass);
    const unsigned primes = pass->numbers.primes, lanes = numbers_lanes(pass->numbers);
    const double tiles = (double)pass_tiles(pass, points) / limits->units;
    if (limits->is_cpu)
        return ceil(tiles) *
               (primes * work.all.cycles / 2 +
                lanes * (work.all.flops + work.all.accesses + 16 * pass_length(pass)));
    const double time = pass->kind == PASS_COLUMNS
                            ? run_time(pass, &work, lanes, primes, tiles, per_unit) +
                                  tiles * column_traffic(pass, points)
                            : run_time(pass, &work, 1, 1, primes * tiles, per_unit) +
                                  run_time(pass, &work, 1, 0, tiles, per_unit);
    return PASS_CYCLES + time * awkwardness(pass, &work);
}

/* The addresses of both passes stay in registers, which the columns are short of. */
double primes_cost_of_resident_pass(const Pass *pass, uint32_t points, const GpuLimits *limits)
{
    const Work work = count_work(pass);
    const bool is_columns = pass->kind == PASS_COLUMNS;
    const unsigned lanes = is_columns ? numbers_lanes(pass->numbers) : 1;
    const unsigned primes = is_columns ? pass->numbers.primes : 1;
    const double groups = ceil((double)pass_groups(pass, points) / limits->units);
    const double lack = shortfall(pass, is_columns ? 48 : 0);
    const double time = 0.94 * groups * cycles(work.all, lanes, primes) +
                        4.6 * cycles(work.chain, lanes, primes) +
                        lanes * (53 * work.barriers + 356 * work.edge_rounds);
    return 1840 + time * (1 + 2.39 * lack * lack);
}

/* Whatever the shape, lengths with two factors of 5 take longer than the rest of the model says. */
double primes_length_penalty(uint32_t points, const GpuLimits *limits)
{
    return !limits->is_cpu && points % 25 == 0 ? 1.035 : 1;
}
