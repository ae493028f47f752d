/* From what the user asked for and what the device offers, to a plan. */
#pragma once

#include "engine/engine.h"
#include "store/checkpoint.h"

/* A setting that llcl decides unless it is told. */
typedef enum { USE_AUTO, USE_ALWAYS, USE_NEVER } Use;

/* What to compute on. */
typedef struct {
    const GpuDevice *device;  /* NULL where there is none. */
    const EngineKind *engine; /* NULL to choose. */
    uint32_t length;          /* The starting one, or 0 to choose. */
    bool portable;            /* Use nothing beyond OpenCL 1.2 and what the device reports. */
    uint32_t local_kib;       /* Use at most this much local memory, or 0. */
    const char *cache_dir;    /* For compiled kernels, or NULL. */
    Use fp64;
    bool polite; /* Leave the device to others between short batches. */
    Use tunes;   /* Whether a job times a few plans, where none is on record. */
} Hardware;

/* False where GMP is the default whatever the machine, so that OpenCL need not be started. */
bool planning_wants_device(uint32_t p, const Hardware *hardware);

/* Fails if the settings need doubles, and they or the device allow none. */
bool planning_check_settings(const Hardware *hardware, GError **error);

/* The fused engine's number type: as asked for, or the one that the device is faster at. The first
 * time that this is left to a GPU, it is timed. */
NumberType planning_numbers(uint32_t p, const Hardware *hardware);

/* Whether the settings and the device leave the number type open. */
bool planning_has_both_types(const Hardware *hardware);

/* A plan that has room for so many registers. `numbers` is from planning_numbers. */
bool planning_make(Plan *plan, uint32_t p, const Hardware *hardware, NumberType numbers,
                   PlanChanges changes, unsigned n_registers, GError **error);

/* The plan that the hardware settings ask for, with no changes. */
bool planning_default(Plan *plan, uint32_t p, const Hardware *hardware, GError **error);

/* As engine_new. Where the kernels do not build, it takes a more cautious plan of the same length,
 * and says so. */
Engine *planning_open(Plan *plan, unsigned n_registers, const char *cache_dir,
                      NoticeFunction notice, GError **error);
