#include "engine/choice.h"

#include "engine/kinds.h"
#include "engine/lengths.h"

/* A length this much longer than the shortest safe one is never faster. */
#define WORTH_TRYING 1.3

typedef struct {
    Plan plan;
    double time; /* Only to compare with others'. */
} Candidate;

static void add_length(GArray *candidates, Plan plan, uint32_t length, Ranking ranking)
{
    plan.length = length;
    if (!plan.engine->shapes) {
        g_array_append_vals(candidates, &(Candidate){plan, length}, 1);
        return;
    }
    g_autoptr(GArray) shapes = plan.engine->shapes(plan.numbers, length, &plan.limits, ranking);
    for (unsigned i = 0; i < shapes->len; i++) {
        const RankedShape *ranked = &g_array_index(shapes, RankedShape, i);
        plan.shape = ranked->shape;
        g_array_append_vals(candidates, &(Candidate){plan, ranked->cost}, 1);
    }
}

/* Where groups are not known to start in order, they wait for each other only after a trial. */
static bool needs_trial(const Plan *plan)
{
    return plan->shape.form != FORM_SPLIT && !plan->limits.can_wait;
}

static int best_first(const void *first, const void *second)
{
    const Candidate *a = first, *b = second;
    const int trial = needs_trial(&a->plan) - needs_trial(&b->plan);
    return trial ? trial : (a->time > b->time) - (a->time < b->time);
}

/* Frees the candidates. */
static GArray *sorted_plans(GArray *candidates)
{
    g_array_sort(candidates, best_first);
    GArray *plans = g_array_new(false, false, sizeof(Plan));
    for (unsigned i = 0; i < candidates->len; i++)
        g_array_append_val(plans, g_array_index(candidates, Candidate, i).plan);
    g_array_unref(candidates);
    return plans;
}

static GArray *safe_plans(const Plan *plan, uint32_t shortest, Ranking ranking)
{
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    for (uint32_t length = length_at_least(plan, shortest);
         length && (!candidates->len ||
                    length < g_array_index(candidates, Candidate, 0).plan.length * WORTH_TRYING);
         length = length_at_least(plan, length + 1))
        if (length_max_exponent(plan, length) >= plan->p)
            add_length(candidates, *plan, length, ranking);
    return sorted_plans(candidates);
}

GArray *plan_candidates(const Plan *plan, Ranking ranking)
{
    GArray *plans = safe_plans(plan, 0, ranking);
    Plan spilling = *plan;
    spilling.limits.may_spill = true;
    if (!plan->limits.may_spill && plan->limits.family.compiler == COMPILER_NVIDIA &&
        plan_choose(&spilling, 0, NULL))
        g_array_append_val(plans, spilling);
    return plans;
}

/* Frees the plans. */
static bool take_first(Plan *plan, GArray *plans, GError **error)
{
    const bool is_found = plans->len > 0;
    *plan = is_found ? g_array_index(plans, Plan, 0) : *plan;
    g_array_unref(plans);
    return is_found || fail(error, LLCL_ERROR_DEVICE, "the %s engine has no length for M%u on %s",
                            plan->engine->name, plan->p, plan_device_name(plan));
}

bool plan_choose(Plan *plan, uint32_t shortest, GError **error)
{
    return !plan->engine->is_on_device ||
           take_first(plan, safe_plans(plan, shortest, BY_MODEL), error);
}

bool plan_force(Plan *plan, uint32_t length, GError **error)
{
    if (!plan->engine->is_on_device)
        return true;
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    for (length = length_at_least(plan, length); length && !candidates->len;
         length = length_at_least(plan, length + 1))
        if (length_capacity(plan, length) >= plan->p)
            add_length(candidates, *plan, length, BY_MODEL);
    return take_first(plan, sorted_plans(candidates), error);
}

uint32_t plan_largest_exponent(const GpuDevice *device)
{
    Plan plan = {&fused_engine, .numbers = device->has_fp64 ? NUMBERS_FP64 : NUMBERS_NO_FP64,
                 .shape.halved = true};
    uint32_t largest = 0;
    while ((plan.length = length_at_least(&plan, plan.length + 1)) &&
           plan_device_bytes(&plan, 1) <= device->portable.memory_bytes &&
           plan_buffer_bytes(&plan) <= device->portable.buffer_bytes)
        largest = MAX(largest, length_max_exponent(&plan, plan.length));
    return MIN(largest, MAX_EXPONENT);
}
