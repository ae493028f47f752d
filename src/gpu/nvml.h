/* NVIDIA's management library, which comes with the driver. Its calls return 0 on success. */
#pragma once

#include "os/library.h"

/* Calls `ask` if the library is there and knows the card at that address. */
void nvml_ask(const char *pci, void (*ask)(void *library, void *card, void *data), void *data);
