/* What the system shows of GPUs and their drivers, without OpenCL. Each of these adds to `findings`
 * a sentence, with its remedy, for everything that it finds wrong. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether this user may use them. Returns whether that showed one to be there. */
bool os_gpus_check_access(GPtrArray *findings);

/* Whether the registered drivers load. `chosen` is the user's OCL_ICD_VENDORS, or NULL. Returns the
 * place where they are registered if it has none, and otherwise NULL. */
const char *os_gpus_check_drivers(GPtrArray *findings, const char *chosen);

/* Whether each on the bus is among the devices. Returns whether one is not. */
bool os_gpus_check_bus(GPtrArray *findings, bool (*is_listed)(const GPtrArray *, const char *pci),
                       const GPtrArray *devices);

/* The whole PCI address of the AMD GPU at `place`, as in "65:00.0", which lacks the domain. NULL if
 * several domains have one there. */
char *os_gpus_amd_address(const char *place);
