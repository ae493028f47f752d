/* Why a GPU is missing from the devices, as far as the system shows. */
#pragma once

#include "gpu/device.h"

typedef struct {
    /* Each a sentence with its remedy; the likeliest cause of a missing GPU is first. */
    GPtrArray *findings;
    bool has_gpu; /* The machine has one, whatever OpenCL says. */
} Diagnosis;

Diagnosis gpu_diagnose(const GPtrArray *devices);

void diagnosis_clear(Diagnosis *diagnosis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diagnosis, diagnosis_clear)
