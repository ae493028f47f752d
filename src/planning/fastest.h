/* Choosing among GPUs by their measured rates of arithmetic. Nothing is measured where all are of
 * one kind. `devices` is from gpu_list_devices, and hardware->device is not used. */
#pragma once

#include "planning/planning.h"

/* The fastest usable GPU that meets the settings, or of equals the first; or NULL. */
const GpuDevice *fastest_gpu(const GPtrArray *devices, const Hardware *hardware);

/* All such GPUs in their order, but each card under its fastest driver only, and none that is many
 * times slower than the fastest. Tells of those that it leaves out. */
GPtrArray *fastest_gpus(const GPtrArray *devices, const Hardware *hardware, NoticeFunction notice);
