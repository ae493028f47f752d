#include "gpu/nvml.h"

void nvml_ask(const char *pci, void (*ask)(void *library, void *card, void *data), void *data)
{
    void *library = os_library_open(LIBRARY_NVIDIA_MANAGEMENT);
    if (!library)
        return;
    int (*start)(void) = os_library_find(library, "nvmlInit_v2");
    int (*find)(const char *, void **) =
        os_library_find(library, "nvmlDeviceGetHandleByPciBusId_v2");
    int (*stop)(void) = os_library_find(library, "nvmlShutdown");
    if (start && find && stop && start() == 0) {
        void *card;
        if (find(pci, &card) == 0)
            ask(library, card, data);
        stop();
    }
    os_library_close(library);
}
