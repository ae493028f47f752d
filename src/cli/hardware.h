/* From the --device setting to devices, which live as long as the process. */
#pragma once

#include "cli/settings.h"
#include "engine/engine.h"

const GPtrArray *hardware_devices(void);

/* Sets the device in the settings' hardware for so many iterations of an exponent, unless they run
 * on GMP anyway and no device was named. Says so if it is the CPU for want of a GPU, and fails if
 * that would take long on a machine with a GPU that cannot be used. */
bool hardware_choose_for(Settings *settings, uint32_t p, uint32_t iterations, GError **error);

/* The same for work that is meant for a GPU, and so counts as long. */
bool hardware_choose(Settings *settings, GError **error);

/* An engine on that device, checked against GMP, for work other than a test. */
Engine *hardware_open_engine(Settings *settings, uint32_t p, uint32_t iterations,
                             unsigned n_registers, GError **error);

/* A device for each worker of a queue; NULL stands for the CPU without OpenCL. */
GPtrArray *hardware_choose_all(const Settings *settings, GError **error);
