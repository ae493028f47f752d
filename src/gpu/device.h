/* The OpenCL devices of this machine, and the choice among them. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Whose compiler takes the kernels. */
typedef enum { COMPILER_OTHER, COMPILER_NVIDIA, COMPILER_AMD, COMPILER_INTEL } GpuCompiler;

/* How the units of a family of GPUs run work-items. Registers have 32 bits. */
typedef struct {
    const char *name;
    GpuCompiler compiler;
    uint32_t warp;       /* Work-items that run in step. */
    uint32_t schedulers; /* In a unit; each has its own warps and registers. */
    uint32_t registers;  /* What the warps of a scheduler share, for each work-item of a warp. */
    uint32_t item_registers; /* The most for one work-item. */
    uint32_t register_step;  /* It gets a multiple of this. */
    uint32_t least_warps;    /* For each scheduler, if one alone cannot keep it busy. */
} GpuFamily;

/* The last has numbers that suit any GPU of which nothing is known. */
extern const GpuFamily gpu_nvidia, gpu_gcn, gpu_unknown;

/* What kernels may count on. */
typedef struct {
    uint64_t memory_bytes, buffer_bytes; /* In all, and in one allocation. */
    uint32_t local_bytes, group_size;    /* The most for one group. */
    uint32_t units;                      /* Multiprocessors or cores. */
    uint32_t unit_local_bytes;           /* What the groups on one unit share. */
    uint32_t ptx;  /* NVIDIA's compute capability times ten; 0 allows only OpenCL C 1.2. */
    bool can_wait; /* Groups are known to start in order, and to wait for each other safely. */
    bool is_cpu;
    GpuFamily family;
    bool may_spill; /* On this card, a few spilled registers were timed, and gain. */
} GpuLimits;

typedef struct GpuDevice {
    unsigned index;
    char *name, *platform, *driver;
    char *pci;     /* As in 0000:65:00.0, or NULL. */
    char *problem; /* Why llcl cannot use it and what to do, or NULL. */
    bool has_fp64;
    GpuLimits portable; /* What the device reports. */
    GpuLimits native;   /* What its kind is known to offer. A kernel that relies on it may fail. */
    void *id;           /* The cl_device_id. */
} GpuDevice;

/* The devices of all platforms, GPUs first. Empty where there is no OpenCL. */
GPtrArray *gpu_list_devices(void);

/* The first usable device of the kind, or failing that the first of the kind, or NULL. */
const GpuDevice *gpu_find_kind(const GPtrArray *devices, bool is_cpu);

/* Whether its PCI address names this device, and not the same card under another driver. */
bool gpu_is_found_by_address(const GPtrArray *devices, const GpuDevice *device);

/* The usable device that `text` names: an index, a PCI address or "cpu". With a NULL `text`, the
 * first usable GPU. Where the CPU is meant, or there is no GPU, *device is the CPU's OpenCL device
 * or, without one, NULL. */
bool gpu_choose_device(const GPtrArray *devices, const char *text, const GpuDevice **device,
                       GError **error);

/* How much of the device's memory nothing is using, or 0 if its driver does not tell. */
uint64_t gpu_free_bytes(const GpuDevice *device);

/* Where to keep compiled kernels: the user's cache, or the temporary folder if that is read-only.
 * Call before the devices are listed. */
char *gpu_choose_cache_dir(void);

/* The file there for a kind of record, which holds for one device, driver and `key`. */
char *gpu_cache_path(const char *cache_dir, const char *kind, const GpuDevice *device,
                     const char *key);
