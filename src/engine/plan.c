#include "engine/fused_planner.h"
#include "engine/lengths.h"

#include <sys/resource.h>
#include <unistd.h>

const char *const engine_names[N_ENGINE_KINDS] = {"auto", "fused", "clfft", "gmp"};

/* No length gets anywhere with words this large, and kernels need not handle larger ones. */
#define MAX_WORD_BITS 24

/* A length this much longer than the shortest safe one is never faster. */
#define WORTH_TRYING 1.3

static bool fail_no_length(const Plan *plan, GError **error)
{
    return fail(error, LLCL_ERROR_DEVICE, "the %s engine has no length for M%u on %s",
                engine_names[plan->engine], plan->p, plan_device_name(plan));
}

/* Sets the length and shape, and returns a time to compare with other lengths', or 0 for none. */
static double try_length(Plan *plan, uint32_t length)
{
    plan->length = length;
    return plan->engine == ENGINE_FUSED ? planner_choose(length, &plan->limits, &plan->shape)
                                        : length;
}

bool plan_choose(Plan *plan, uint32_t shortest, GError **error)
{
    if (plan->engine == ENGINE_GMP)
        return true;
    Plan trial = *plan;
    uint32_t first = 0;
    double best = 0;
    for (uint32_t length = length_at_least(plan->engine, shortest);
         length && (!first || length < first * WORTH_TRYING);
         length = length_at_least(plan->engine, length + 1)) {
        if (length_max_exponent(plan->engine, length) < plan->p)
            continue;
        const double time = try_length(&trial, length);
        if (time > 0 && (!first || time < best)) {
            *plan = trial;
            best = time;
            first = first ? first : length;
        }
    }
    return first || fail_no_length(plan, error);
}

bool plan_force(Plan *plan, uint32_t length, GError **error)
{
    if (plan->engine == ENGINE_GMP)
        return true;
    for (length = length_at_least(plan->engine, MAX(length, plan->p / MAX_WORD_BITS + 1)); length;
         length = length_at_least(plan->engine, length + 1))
        if (try_length(plan, length) > 0)
            return true;
    return fail_no_length(plan, error);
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

static uint64_t host_memory_bytes(void)
{
    const uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? MIN(physical, limit.rlim_cur) : physical;
}

/* 5 for a register, 8 for transformed data, then the fused engine's mailbox or clFFT's copy. */
static unsigned word_bytes(EngineKind engine, unsigned n_registers)
{
    return 5 * n_registers + 8 + (engine == ENGINE_FUSED ? 1 : 8);
}

uint32_t plan_largest_exponent(const GpuLimits *limits)
{
    const uint64_t words =
        MIN(limits->memory_bytes / word_bytes(ENGINE_FUSED, 1), limits->buffer_bytes / 4);
    uint32_t largest = 0;
    for (uint32_t length = length_at_least(ENGINE_FUSED, 1); length && length <= words;
         length = length_at_least(ENGINE_FUSED, length + 1))
        largest = length_max_exponent(ENGINE_FUSED, length);
    return MIN(largest, MAX_EXPONENT);
}

bool plan_check_memory(const Plan *plan, unsigned n_registers, GError **error)
{
    /* GMP's squaring takes about 12 times a residue's size, and a test holds a few residues. */
    uint64_t host = (uint64_t)plan->p / 8 * (16 + n_registers);
    if (plan->engine != ENGINE_GMP) {
        const uint64_t words = plan->length;
        const bool fused = plan->engine == ENGINE_FUSED;
        const uint64_t device = words * word_bytes(plan->engine, n_registers);
        const uint64_t buffer = words * (fused && plan->shape.halved ? 4 : 8);
        if (!check_fit(plan, device, plan->limits.memory_bytes, "of device memory", error) ||
            !check_fit(plan, buffer, plan->limits.buffer_bytes, "in one device buffer", error))
            return false;
        host += 4 * words + (plan->limits.is_cpu ? device : 0);
    }
    return check_fit(plan, host, host_memory_bytes(), "of host memory", error);
}

const char *plan_device_name(const Plan *plan)
{
    return plan->engine == ENGINE_GMP ? "CPU" : plan->device->name;
}

char *plan_describe(const Plan *plan)
{
    if (plan->engine == ENGINE_GMP)
        return g_strdup("gmp engine on the CPU");
    g_autofree char *length = length_format(plan->length);
    return g_strdup_printf("%s engine, length %s, on %s", engine_names[plan->engine], length,
                           plan->device->name);
}
