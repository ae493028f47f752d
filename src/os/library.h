/* Libraries that come with a driver, and are loaded only if they are there. */
#pragma once

typedef enum { LIBRARY_NVIDIA_OPENCL, LIBRARY_NVIDIA_MANAGEMENT } LibraryName;

/* The first two return NULL for what is missing. */
void *os_library_open(LibraryName name);
void *os_library_find(void *library, const char *function);
void os_library_close(void *library);
