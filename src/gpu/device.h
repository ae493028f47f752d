/* The OpenCL devices of this machine, and the choice among them. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* What kernels may count on. */
typedef struct {
    uint64_t memory_bytes, buffer_bytes; /* In all, and in one allocation. */
    uint32_t local_bytes, group_size;    /* The most for one group. */
    uint32_t units;                      /* Multiprocessors or cores. */
    uint32_t unit_local_bytes;           /* What the groups on one unit share. */
    uint32_t ptx;  /* NVIDIA's compute capability times ten; 0 allows only OpenCL C 1.2. */
    bool can_wait; /* Groups start in order and run side by side, so one may wait for another. */
    bool is_cpu;
} GpuLimits;

typedef struct {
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
