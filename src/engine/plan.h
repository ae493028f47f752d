/* The choice of engine, length and shape for an exponent on a device. */
#pragma once

#include "engine/fused_shape.h"
#include "math/exponent.h"

typedef enum { ENGINE_AUTO, ENGINE_FUSED, ENGINE_CLFFT, ENGINE_GMP, N_ENGINE_KINDS } EngineKind;

extern const char *const engine_names[N_ENGINE_KINDS];

typedef struct {
    EngineKind engine; /* Not ENGINE_AUTO. */
    uint32_t p;
    /* The rest is for the device engines. */
    NumberType numbers; /* Only the fused engine has any but doubles. */
    uint32_t length;    /* In words. */
    const GpuDevice *device;
    GpuLimits limits;
    FusedShape shape;
} Plan;

/* Given the engine, p, number type, device and limits, picks the fastest length from `shortest` up
 * that is safe for a whole test, and its shape. */
bool plan_choose(Plan *plan, uint32_t shortest, GError **error);

/* The Plans that plan_choose weighs, from the one that it would pick. */
GArray *plan_candidates(const Plan *plan);

/* As plan_choose with a given length, safe or not. One that the engine lacks, or whose words could
 * not hold p bits at all, gets the next one up. */
bool plan_force(Plan *plan, uint32_t length, GError **error);

/* Fails with LLCL_ERROR_MEMORY if the device or the host is too small for the plan. */
bool plan_check_memory(const Plan *plan, unsigned n_registers, GError **error);

/* About the largest exponent whose Lucas-Lehmer test the device has the memory for. */
uint32_t plan_largest_exponent(const GpuDevice *device);

/* As in "fused engine, length 72K, on NVIDIA H200". */
char *plan_describe(const Plan *plan);
const char *plan_device_name(const Plan *plan);

/* The name of its number type, which starts with "fp64" exactly if it has doubles. */
const char *plan_arithmetic(const Plan *plan);
