/* A context on one device, with its buffers, kernels and one queue of work. One thread at a time.
 *
 * Failure is sticky: after the first, every call does nothing, and gpu_finish reports it. Buffers
 * and kernels belong to the Gpu, and are NULL only after a failure. */
#pragma once

#include "gpu/device.h"

typedef struct Gpu Gpu;
typedef struct GpuBuffer GpuBuffer;
typedef struct GpuKernel GpuKernel;

/* Compiled programs are kept in `cache_dir`, unless that is NULL. */
Gpu *gpu_open(const GpuDevice *device, const char *cache_dir);
void gpu_close(Gpu *gpu);

bool gpu_ok(const Gpu *gpu);

/* Reports the failure, if a call has failed so far. */
bool gpu_check_calls(const Gpu *gpu, GError **error);

/* The same after waiting for all queued work, sleeping where the driver would spin. */
bool gpu_finish(Gpu *gpu, GError **error);

/* Marks a point in the queue and sleeps until the device has reached the mark before it. Called
 * every few milliseconds of work, it keeps the device busy and the driver's queue short. */
void gpu_pace(Gpu *gpu);

/* `contents` may be NULL. */
GpuBuffer *gpu_buffer_new(Gpu *gpu, size_t bytes, const void *contents);
uint64_t gpu_allocated_bytes(const Gpu *gpu);

/* Reads and writes are complete on return; the others are queued. */
void gpu_read(Gpu *gpu, const GpuBuffer *buffer, void *to, size_t bytes);
void gpu_write(Gpu *gpu, GpuBuffer *buffer, const void *from, size_t bytes);
void gpu_fill(Gpu *gpu, GpuBuffer *buffer, uint32_t word);
void gpu_copy(Gpu *gpu, GpuBuffer *to, const GpuBuffer *from);

typedef struct {
    const char *name;
    const char *source;
    const char *options; /* THREADS and KERNEL_<name> are defined besides. */
    uint32_t threads;    /* Work-items in a group. */
    uint32_t registers;  /* The most that a work-item should take, or 0. */
} GpuKernelSpec;

/* All that the device's compiler is told. */
char *gpu_kernel_options(const GpuDevice *device, const GpuKernelSpec *spec);

GpuKernel *gpu_kernel_new(Gpu *gpu, const GpuKernelSpec *spec);

typedef struct {
    const GpuBuffer *buffer; /* Used where `value` is NULL; a NULL buffer is a null pointer. */
    const void *value;
    size_t size;
} GpuArg;

#define GPU_BUFFER(b) ((GpuArg){.buffer = (b)})
#define GPU_VALUE(v) ((GpuArg){.value = &(v), .size = sizeof(v)})

void gpu_launch_args(Gpu *gpu, GpuKernel *kernel, size_t groups, const GpuArg *args, size_t n_args);

#define gpu_launch(gpu, kernel, groups, ...)                                                       \
    gpu_launch_args(gpu, kernel, groups, (GpuArg[]){__VA_ARGS__},                                  \
                    sizeof((GpuArg[]){__VA_ARGS__}) / sizeof(GpuArg))
