/* The engine, length and shape for an exponent on a device. */
#pragma once

#include "engine/fused_shape.h"
#include "math/exponent.h"

typedef struct Engine Engine;
typedef struct Plan Plan;
typedef enum { PRODUCT_SQUARE, PRODUCT_MULTIPLY } ProductKind;

typedef struct {
    const char *name;
    Engine *(*open)(const Plan *plan, const char *cache_dir, GError **error);
    bool is_on_device;
    /* For an engine that has number types and shapes: its RankedShapes for a length, of which there
     * may be none. Otherwise NULL. */
    GArray *(*shapes)(NumberType numbers, uint32_t length, const GpuLimits *limits,
                      Ranking ranking);
} EngineKind;

struct Plan {
    const EngineKind *engine;
    uint32_t p;
    /* The rest is for the device engines. */
    NumberType numbers; /* Only the fused engine has any but doubles. */
    uint32_t length;    /* In words. */
    const GpuDevice *device;
    GpuLimits limits;
    FusedShape shape;
};

/* Fails with LLCL_ERROR_MEMORY if the device or the host is too small for the plan. */
bool plan_check_memory(const Plan *plan, unsigned n_registers, GError **error);

/* What a plan takes on its device: in all, and in its largest buffer. */
uint64_t plan_device_bytes(const Plan *plan, unsigned n_registers);
uint64_t plan_buffer_bytes(const Plan *plan);

/* Whether its kernels count on nothing beyond OpenCL 1.2. */
bool plan_is_portable(const Plan *plan);

/* As in "fused engine, length 72K, on NVIDIA H200". */
char *plan_describe(const Plan *plan);
const char *plan_device_name(const Plan *plan);

/* The name of its number type, which starts with "fp64" exactly if it has doubles. */
const char *plan_arithmetic(const Plan *plan);

/* As in "72K" or "1.125K". */
char *length_format(uint32_t length);
