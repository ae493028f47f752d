/* The OpenCL API, for this folder and the clFFT engine only. */
#pragma once

#include "base/error.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

typedef struct Gpu Gpu;
typedef struct GpuBuffer GpuBuffer;
typedef struct GpuDevice GpuDevice;

cl_context gpu_context(const Gpu *gpu);
cl_command_queue gpu_queue(const Gpu *gpu);
cl_mem gpu_memory(const GpuBuffer *buffer);

/* Records a status other than CL_SUCCESS as the Gpu's failure. Returns gpu_ok(). */
bool gpu_check(Gpu *gpu, cl_int status, const char *call);

/* Sets *error and returns false unless the status is CL_SUCCESS. */
bool opencl_check(cl_int status, const char *call, GError **error);

/* Builds `source`, or loads what an earlier build left in `cache_dir`, which may be NULL. */
cl_program opencl_build(cl_context context, const GpuDevice *device, const char *source,
                        const char *options, const char *cache_dir, GError **error);

/* The cl_platform_ids of all drivers that can be found. */
GPtrArray *opencl_list_platforms(void);
char *opencl_platform_name(cl_platform_id platform);

/* The value of OCL_ICD_VENDORS, or NULL. */
const char *opencl_vendors_setting(void);
