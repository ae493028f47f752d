/* write_kernels FOLDER EXPONENT fp64|no-fp64: plans for the first device, prints the plan, and
 * writes each kernel that a PRP test would build as NUMBER.cl and NUMBER.options. The linker puts
 * the functions below in place of llcl's own, so the device need not work. */
#include "engine/engine.h"
#include "engine/lengths.h"
#include "gpu/gpu.h"
#include "planning/planning.h"

#include <stdio.h>
#include <string.h>

static const char *folder;
static const GpuDevice *device;

static void write_file(unsigned number, const char *suffix, const char *text)
{
    g_autofree char *path = g_strdup_printf("%s/%u.%s", folder, number, suffix);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
typeof(gpu_kernel_new) __wrap_gpu_kernel_new;
typeof(gpu_finish) __wrap_gpu_finish;

GpuKernel *__wrap_gpu_kernel_new(Gpu *gpu G_GNUC_UNUSED, const GpuKernelSpec *spec)
{
    static unsigned number;
    if (!strstr(spec->options, "-DRUNS="))
        return NULL; /* A probe, which thus finds nothing. */
    g_autofree char *options = gpu_kernel_options(device, spec);
    write_file(number, "cl", spec->source);
    write_file(number++, "options", options);
    return NULL;
}

bool __wrap_gpu_finish(Gpu *gpu G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

int main(int argc, char **argv)
{
    g_autoptr(GPtrArray) devices = gpu_list_devices();
    g_assert_true(argc == 4 && devices->len > 0);
    folder = argv[1];
    device = devices->pdata[0];
    const Hardware hardware = {.device = device,
                               .fp64 = g_str_equal(argv[3], "fp64") ? USE_ALWAYS : USE_NEVER};
    if (hardware.fp64 == USE_ALWAYS && !device->has_fp64)
        return puts("has no doubles") < 0;

    Plan plan;
    g_autoptr(GError) error = NULL;
    planning_default(&plan, (uint32_t)g_ascii_strtoull(argv[2], NULL, 10), &hardware, &error);
    g_assert_no_error(error);
    g_autoptr(Engine) engine = engine_new(&plan, 1, NULL, &error);
    g_assert_no_error(error);
    engine_multiply(engine, 0, 0, NULL);
    g_autofree char *length = length_format(plan.length), *shape = shape_describe(&plan.shape);
    return printf("%s %s\n", length, shape) < 0;
}
