#include "os/library.h"

#include <dlfcn.h>

void *os_library_open(LibraryName name)
{
    return name == LIBRARY_NVIDIA_OPENCL ? dlopen("libnvidia-opencl.so.1", RTLD_LAZY)
                                         : dlopen("libnvidia-ml.so.1", RTLD_NOW);
}

void *os_library_find(void *library, const char *function)
{
    return dlsym(library, function);
}

void os_library_close(void *library)
{
    dlclose(library);
}
