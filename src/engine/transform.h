/* What the two device engines share: registers of words on the device, the way to and from them,
 * and the checks. Each engine adds how it squares and multiplies. */
#pragma once

#include "engine/backend.h"
#include "engine/monitor.h"
#include "engine/weights.h"

/* See cl/carry.cl for the layout. */
typedef struct {
    GpuBuffer *digits, *carries;
    uint32_t checksum; /* What its words must add up to, by the ledger. */
} Register;

typedef struct Transform Transform;

/* These queue work, and leave any failure with the Gpu. */
typedef struct {
    void (*square)(Transform *transform, const Register *reg, int addend, uint32_t bit,
                   uint32_t count);
    void (*chain)(Transform *transform, const Register *reg, const Register *factor,
                  const ProductKind *steps, uint32_t count);
    void (*clear)(Transform *transform); /* Frees what the Gpu does not own; may be NULL. */
    unsigned scalings; /* How many factors of Transform.scale the kernels give to a product. */
} TransformOps;

/* The first member of each device engine's own struct. */
struct Transform {
    Engine base;
    const TransformOps *ops;
    Gpu *gpu;
    Numbers numbers;
    WordLayout layout;
    Steps steps;
    double scale;     /* SCALE in the kernels. */
    long double gain; /* Of a product that is scaled so, if there were no rounding. */
    GString *options; /* The definitions that cl/prelude.cl and cl/carry.cl need. */
    uint32_t threads; /* The group size for kernels that do not care. */
    uint32_t owners;  /* Work-items that share the words. */
    Monitor monitor;
    GpuBuffer *weights; /* Set by the engine. */
    GpuBuffer *scratch; /* Set by the engine: at least 4 bytes a word, free between calls. */
    Register registers[ENGINE_MAX_REGISTERS];
    GpuKernel *unpack, *pack;
};

/* Starts a zeroed, g_malloc'ed engine. Pass it to transform_ready when its own part is set up. */
void transform_init(Transform *transform, const TransformOps *ops, const Plan *plan, RunLayout runs,
                    const char *cache_dir);

/* Returns the engine, or frees it and reports what failed on the way. */
Engine *transform_ready(Transform *transform, GError **error);

/* Builds the kernel from the common sources and then `spec.source`, with the common options. */
GpuKernel *transform_kernel(Transform *transform, GpuKernelSpec spec);

/* Launches a kernel that takes the status buffer, which this adds as its last argument. */
#define transform_launch(transform, kernel, groups, ...)                                           \
    ((transform)->monitor.launches++, gpu_launch((transform)->gpu, kernel, groups, __VA_ARGS__,    \
                                                 GPU_BUFFER((transform)->monitor.status)))

/* Its Steps, as an argument. */
GpuArg transform_steps(const Transform *transform);

/* The groups that a kernel of transform->threads needs for so many work-items. */
size_t transform_groups(const Transform *transform, size_t items);
