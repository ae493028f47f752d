#include "engine/fused_line.h"

#include "engine/fused_cost.h"
#include "engine/fused_count.h"

#include <math.h>

#define AMPLE_REGISTERS 160 /* No kernel takes many more, so a higher cap would change nothing. */

/* The largest radix that is tried with both lines in a job. */
#define MAX_PAIRED_RADIX 10

static const uint32_t group_sizes[N_GROUP_SIZES] = {1,   32,  64,  96,  128, 160,
                                                    192, 256, 320, 384, 512};

static void keep_cheaper(Choice *choice, Pass pass, double cost)
{
    if (cost < choice->cost)
        *choice = (Choice){pass, cost};
}

static double rank_pass(const LineSearch *search, const Pass *pass, uint32_t per_unit)
{
    return search->ranking == BY_COUNT
               ? count_pass(pass)
               : cost_of_pass(pass, search->points, per_unit, search->limits);
}

/* Tries each number of groups that fits on a unit. Returns whether more local memory would have let
 * more fit. */
static bool consider_groups(const LineSearch *search, Pass pass, Choice *choices)
{
    const GpuLimits *limits = search->limits;
    const uint32_t most = fit_groups(limits, pass_local_bytes(&pass));
    if (limits->is_cpu && most)
        keep_cheaper(choices + most - 1, pass, rank_pass(search, &pass, most));
    if (limits->is_cpu)
        return false;
    const uint32_t needed = fit_registers_needed(limits, &pass);
    for (uint32_t groups = most; groups && fit_has_enough_warps(limits, pass.threads, groups);
         groups--) {
        pass.registers = fit_registers_offered(limits, pass.threads, groups);
        if (pass.registers < needed)
            continue;
        keep_cheaper(choices + groups - 1, pass, rank_pass(search, &pass, groups));
        if (pass.registers >= AMPLE_REGISTERS)
            break;
    }
    return most < MAX_GROUPS_PER_UNIT &&
           fit_registers_offered(limits, pass.threads, most + 1) >= needed;
}

static void consider_launched_pass(const LineSearch *search, Pass pass, Choice *choices)
{
    while (consider_groups(search, pass, choices) && !pass.numbers.primes && pass.halvings < 2) {
        pass.halvings++;
        if (!fit_can_hold(search->limits, &pass))
            return;
    }
}

/* Addresses stay in registers from one squaring to the next. */
static void consider_resident_pass(const LineSearch *search, Pass pass, Choice *choices)
{
    const uint32_t groups = search->resident_per_unit;
    if (!pass_folds_weights(&pass)) {
        pass.cached = pass.stages;
        pass.sparse = groups > 2 || pass.numbers.primes;
    }
    pass.registers = fit_registers_offered(search->limits, pass.threads, groups);
    if (pass.registers >=
        fit_registers_needed(search->limits, &pass) + (pass.numbers.primes ? 8 : 24))
        keep_cheaper(choices + groups - 1, pass,
                     cost_of_resident_pass(&pass, search->points, groups, search->limits));
}

static bool suits_group_size(const LineSearch *search, const Pass *pass)
{
    const uint32_t tile = 2 * pass_length(pass) * pass_tiles_together(pass);
    const uint32_t warp = MAX(pass->warp, WARP);
    if (pass->doubled && (pass->threads % (2 * warp) || search->points % tile))
        return false;
    if (search->limits->is_cpu)
        return pass->threads == 1;
    return pass->threads % warp == 0 && pass->threads <= search->limits->group_size &&
           (pass->threads == warp || pass->threads <= tile / 6) &&
           (pass->threads >= tile / 48 || 2 * pass->threads > search->limits->group_size);
}

/* The prime lanes of a column tile wait in registers, in one batch of rounds. */
static bool can_hold_lanes(const LineSearch *search, const Pass *pass)
{
    return !pass_folds_weights(pass) || search->limits->is_cpu ||
           (pass_carry_rounds(pass) <= 2 && pass_held_runs(pass) <= 8);
}

/* Two rounds of a stage can become one whose jobs take both lines. */
static bool can_pair(Pass pass, unsigned s)
{
    if (!pass.numbers.single || s == pass_core(&pass) || pass.radices[s] > MAX_PAIRED_RADIX)
        return false;
    return pass_stage_jobs(&pass, s).rounds > 1;
}

/* Pairing saves instructions and costs registers, so it is tried up to each of a few radices. */
static void consider_pairings(const LineSearch *search, Pass pass, Choice *choices)
{
    static const unsigned largest_radices[] = {0, 4, 8, MAX_PAIRED_RADIX};
    uint8_t pairings[G_N_ELEMENTS(largest_radices)] = {0};
    for (unsigned s = 0; s < pass.stages; s++) {
        const unsigned bit = (unsigned)can_pair(pass, s) << s;
        for (size_t i = 0; i < G_N_ELEMENTS(pairings); i++)
            pairings[i] |= (uint8_t)(pass.radices[s] <= largest_radices[i] ? bit : 0);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(pairings); i++) {
        if (i > 0 && pairings[i] == pairings[i - 1])
            continue;
        pass.paired = pairings[i];
        if (search->resident_per_unit)
            consider_resident_pass(search, pass, choices);
        else
            consider_launched_pass(search, pass, choices);
    }
}

/* Rows use the twiddles of their last stage once; those of the others, if not cached, would be held
 * in registers for the way back. Twiddles with weights in them are never cached. */
static void consider_caching(const LineSearch *search, Pass pass, Choice *choices)
{
    const uint32_t warps = MAX(pass.threads / WARP, 1);
    const bool has_teams =
        search->limits->ptx && pass.kind == PASS_ROWS && pass.radices[0] % warps == 0;
    const bool folds = pass_folds_weights(&pass);
    const unsigned most = folds ? 1 : pass.stages - (pass.kind == PASS_ROWS);
    for (pass.cached = folds ? 1 : pass.stages - 1; pass.cached <= most; pass.cached++) {
        pass.teams = has_teams ? warps : 1;
        if (pass.teams > 1)
            consider_pairings(search, pass, choices);
        pass.teams = 1;
        consider_pairings(search, pass, choices);
    }
}

/* Tries the ways to run a pass whose radices are set. */
static void consider_settings(const LineSearch *search, Pass pass, Line *line)
{
    pass.teams = pass.cached = 1;
    pass.padded = !search->limits->is_cpu;
    pass.sparse = pass.padded && !pass_folds_weights(&pass);
    for (size_t size = 0; size < N_GROUP_SIZES; size++) {
        pass.threads = group_sizes[size];
        const bool suits =
            search->resident_per_unit ? pass.threads >= WARP : suits_group_size(search, &pass);
        if (!suits || !can_hold_lanes(search, &pass))
            continue;
        if (search->resident_per_unit)
            consider_pairings(search, pass, line->choices[size]);
        else
            consider_caching(search, pass, line->choices[size]);
    }
}

/* The columns' last stage takes its blocks in pairs. */
static bool has_valid_radices(const Pass *pass)
{
    const unsigned radix = pass->radices[pass_core(pass)];
    return pass->kind == PASS_COLUMNS ? radix <= 8 && pass_slots(pass) % 2 == 0 : 8 % radix == 0;
}

/* Tries every list of `stages` radices whose product is `length`, counting like an odometer. */
static void consider_radices(const LineSearch *search, Pass pass, uint32_t length, Line *line)
{
    const unsigned last = pass.stages - 1;
    unsigned s = 0;
    pass.radices[0] = 1;
    while (pass.radices[0] < MAX_RADIX || s > 0) {
        if (pass.radices[s] == MAX_RADIX) {
            s--;
            continue;
        }
        pass.radices[s]++;
        const uint32_t blocks = pass_blocks(&pass, s + 1), rest = length / blocks;
        if (length % blocks || rest == 1)
            continue;
        if (s + 1 < last) {
            pass.radices[++s] = 1;
        } else if (rest <= MAX_RADIX) {
            pass.radices[last] = (uint8_t)rest;
            if (has_valid_radices(&pass))
                consider_settings(search, pass, line);
        }
    }
}

Choice line_cheapest_of_size(const Line *line, size_t size)
{
    const Choice *best = line->choices[size];
    for (size_t i = 1; i < MAX_GROUPS_PER_UNIT; i++)
        best = line->choices[size][i].cost < best->cost ? &line->choices[size][i] : best;
    return *best;
}

Choice line_cheapest(const Line *line)
{
    Choice best = {.cost = INFINITY};
    for (size_t size = 0; size < N_GROUP_SIZES; size++) {
        const Choice choice = line_cheapest_of_size(line, size);
        keep_cheaper(&best, choice.pass, choice.cost);
    }
    return best;
}

Line *line_search(const LineSearch *search, PassKind kind, uint32_t length)
{
    Line *line = g_new0(Line, 1);
    for (size_t size = 0; size < N_GROUP_SIZES; size++)
        for (size_t i = 0; i < MAX_GROUPS_PER_UNIT; i++)
            line->choices[size][i].cost = INFINITY;
    /* Only the resident form can gain from more than one spare stage. */
    for (unsigned stages = 2, most = MAX_STAGES; stages <= most; stages++) {
        Pass pass = {.kind = kind,
                     .stages = stages,
                     .numbers = search->numbers,
                     .warp = (uint8_t)search->limits->family.warp};
        consider_radices(search, pass, length, line);
        pass.doubled = true;
        if (kind == PASS_COLUMNS && !search->resident_per_unit && !search->numbers.primes)
            consider_radices(search, pass, length, line);
        if (!isinf(line_cheapest(line).cost) && !search->resident_per_unit)
            most = MIN(most, stages + 1);
    }
    return line;
}
