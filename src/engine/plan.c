#include "engine/fused_planner.h"
#include "engine/lengths.h"
#include "os/resources.h"

const char *const engine_names[N_ENGINE_KINDS] = {"auto", "fused", "clfft", "gmp"};

/* A length this much longer than the shortest safe one is never faster. */
#define WORTH_TRYING 1.3

static bool fail_no_length(const Plan *plan, GError **error)
{
    return fail(error, LLCL_ERROR_DEVICE, "the %s engine has no length for M%u on %s",
                engine_names[plan->engine], plan->p, plan_device_name(plan));
}

typedef struct {
    Plan plan;
    double time; /* Only to compare with others'. */
} Candidate;

/* Adds the Candidates of one length, from the fastest. */
static void add_length(GArray *candidates, Plan plan, uint32_t length)
{
    RankedShape ranked[PLANNER_RANKS] = {{.cycles = length}};
    const unsigned count =
        plan.engine == ENGINE_FUSED ? planner_rank(plan.numbers, length, &plan.limits, ranked) : 1;
    plan.length = length;
    for (unsigned i = 0; i < count; i++) {
        plan.shape = ranked[i].shape;
        const Candidate candidate = {plan, ranked[i].cycles};
        g_array_append_val(candidates, candidate);
    }
}

static int fastest_first(const void *first, const void *second)
{
    const Candidate *a = first, *b = second;
    return (a->time > b->time) - (a->time < b->time);
}

static GArray *safe_plans(const Plan *plan, uint32_t shortest)
{
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    for (uint32_t length = length_at_least(plan, shortest);
         length && (!candidates->len ||
                    length < g_array_index(candidates, Candidate, 0).plan.length * WORTH_TRYING);
         length = length_at_least(plan, length + 1))
        if (length_max_exponent(plan, length) >= plan->p)
            add_length(candidates, *plan, length);
    g_array_sort(candidates, fastest_first);
    GArray *plans = g_array_new(false, false, sizeof(Plan));
    for (unsigned i = 0; i < candidates->len; i++)
        g_array_append_val(plans, g_array_index(candidates, Candidate, i).plan);
    return plans;
}

GArray *plan_candidates(const Plan *plan)
{
    return safe_plans(plan, 0);
}

bool plan_choose(Plan *plan, uint32_t shortest, GError **error)
{
    if (plan->engine == ENGINE_GMP)
        return true;
    g_autoptr(GArray) plans = safe_plans(plan, shortest);
    if (plans->len == 0)
        return fail_no_length(plan, error);
    *plan = g_array_index(plans, Plan, 0);
    return true;
}

bool plan_force(Plan *plan, uint32_t length, GError **error)
{
    if (plan->engine == ENGINE_GMP)
        return true;
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    for (length = length_at_least(plan, length); length && !candidates->len;
         length = length_at_least(plan, length + 1))
        if (length_capacity(plan, length) >= plan->p)
            add_length(candidates, *plan, length);
    if (candidates->len == 0)
        return fail_no_length(plan, error);
    *plan = g_array_index(candidates, Candidate, 0).plan;
    return true;
}

static bool check_fit(const Plan *plan, uint64_t needed, uint64_t offered, const char *what,
                      GError **error)
{
    return needed <= offered ||
           fail(error, LLCL_ERROR_MEMORY,
                "M%u needs %" G_GUINT64_FORMAT " MiB %s with the %s engine, and the limit is "
                "%" G_GUINT64_FORMAT " MiB",
                plan->p, (needed >> 20) + 1, what, engine_names[plan->engine], offered >> 20);
}

/* Registers and the mailbox have a carry for every four words. Beside the transformed data, clFFT
 * has its copy, and any multiplication the other factor's. */
static uint64_t device_bytes(const Plan *plan, uint32_t length, unsigned n_registers)
{
    const unsigned carry = numbers_carry_bytes(plan->numbers) / 4;
    const unsigned data = numbers_word_bytes(plan->numbers);
    return (uint64_t)length * ((4 + carry) * n_registers + data * (n_registers > 1 ? 2 : 1) +
                               (plan->engine == ENGINE_FUSED ? carry : data));
}

static uint64_t buffer_bytes(const Plan *plan, uint32_t length)
{
    return (uint64_t)length * numbers_word_bytes(plan->numbers) / (plan->shape.halved ? 2 : 1);
}

uint32_t plan_largest_exponent(const GpuDevice *device)
{
    const Plan plan = {ENGINE_FUSED, .numbers = device->has_fp64 ? NUMBERS_FP64 : NUMBERS_NO_FP64,
                       .shape.halved = true};
    uint32_t largest = 0;
    for (uint32_t length = length_at_least(&plan, 1);
         length && device_bytes(&plan, length, 1) <= device->portable.memory_bytes &&
         buffer_bytes(&plan, length) <= device->portable.buffer_bytes;
         length = length_at_least(&plan, length + 1))
        largest = MAX(largest, length_max_exponent(&plan, length));
    return MIN(largest, MAX_EXPONENT);
}

bool plan_check_memory(const Plan *plan, unsigned n_registers, GError **error)
{
    /* GMP's squaring takes about 12 times a residue's size, and a test holds a few residues. */
    uint64_t host = (uint64_t)plan->p / 8 * (16 + n_registers);
    if (plan->engine != ENGINE_GMP) {
        const uint64_t device = device_bytes(plan, plan->length, n_registers);
        const uint64_t buffer = buffer_bytes(plan, plan->length);
        if (!check_fit(plan, device, plan->limits.memory_bytes, "of device memory", error) ||
            !check_fit(plan, buffer, plan->limits.buffer_bytes, "in one device buffer", error))
            return false;
        host += plan->limits.is_cpu ? device : 0;
    }
    return check_fit(plan, host, os_memory_bytes(), "of host memory", error);
}

const char *plan_device_name(const Plan *plan)
{
    return plan->engine == ENGINE_GMP ? "CPU" : plan->device->name;
}

const char *plan_arithmetic(const Plan *plan)
{
    return plan->engine == ENGINE_GMP ? "integer" : numbers_name(plan->numbers);
}

char *plan_describe(const Plan *plan)
{
    if (plan->engine == ENGINE_GMP)
        return g_strdup("gmp engine on the CPU");
    g_autofree char *length = length_format(plan->length);
    return g_strdup_printf("%s engine%s, length %s, on %s", engine_names[plan->engine],
                           plan->numbers.single ? " without doubles" : "", length,
                           plan->device->name);
}
