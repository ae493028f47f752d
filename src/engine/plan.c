#include "engine/plan.h"

#include "os/resources.h"

static bool check_fit(const Plan *plan, uint64_t needed, uint64_t offered, const char *what,
                      GError **error)
{
    return needed <= offered ||
           fail(error, LLCL_ERROR_MEMORY,
                "M%u needs %" G_GUINT64_FORMAT " MiB %s with the %s engine, and the limit is "
                "%" G_GUINT64_FORMAT " MiB",
                plan->p, (needed >> 20) + 1, what, plan->engine->name, offered >> 20);
}

/* Registers and the mailbox have a carry for every four words. Beside the transformed data, clFFT
 * has its copy, and any multiplication the other factor's. */
uint64_t plan_device_bytes(const Plan *plan, unsigned n_registers)
{
    const unsigned carry = numbers_carry_bytes(plan->numbers) / 4;
    const unsigned data = numbers_word_bytes(plan->numbers);
    return (uint64_t)plan->length * ((4 + carry) * n_registers + data * (n_registers > 1 ? 2 : 1) +
                                     (plan->engine->shapes ? carry : data));
}

uint64_t plan_buffer_bytes(const Plan *plan)
{
    return (uint64_t)plan->length * numbers_word_bytes(plan->numbers) /
           (plan->shape.halved ? 2 : 1);
}

bool plan_check_memory(const Plan *plan, unsigned n_registers, GError **error)
{
    /* GMP's squaring takes about 12 times a residue's size, and a test holds a few residues. */
    uint64_t host = (uint64_t)plan->p / 8 * (16 + n_registers);
    if (plan->engine->is_on_device) {
        const uint64_t device = plan_device_bytes(plan, n_registers);
        const uint64_t buffer = plan_buffer_bytes(plan);
        if (!check_fit(plan, device, plan->limits.memory_bytes, "of device memory", error) ||
            !check_fit(plan, buffer, plan->limits.buffer_bytes, "in one device buffer", error))
            return false;
        host += plan->limits.is_cpu ? device : 0;
    }
    return check_fit(plan, host, os_memory_bytes(), "of host memory", error);
}

bool plan_is_portable(const Plan *plan)
{
    return !plan->limits.ptx && plan->shape.form == FORM_SPLIT;
}

const char *plan_device_name(const Plan *plan)
{
    return !plan->engine->is_on_device ? "CPU" : plan->device->name;
}

const char *plan_arithmetic(const Plan *plan)
{
    return !plan->engine->is_on_device ? "integer" : numbers_name(plan->numbers);
}

char *plan_describe(const Plan *plan)
{
    if (!plan->engine->is_on_device)
        return g_strdup("gmp engine on the CPU");
    g_autofree char *length = length_format(plan->length);
    return g_strdup_printf("%s engine%s, length %s, on %s", plan->engine->name,
                           plan->numbers.single ? " without doubles" : "", length,
                           plan->device->name);
}

char *length_format(uint32_t length)
{
    return g_strdup_printf("%.9gK", length / 1024.0);
}
