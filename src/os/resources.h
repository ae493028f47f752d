/* The memory and disk that this process may use. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The machine's, or less if the process is limited. */
uint64_t os_memory_bytes(void);
uint64_t os_memory_free_bytes(void);

/* INT64_MAX for a disk that does not tell. */
uint64_t os_disk_free_bytes(const char *dir);

/* Whether the folder could be written to, once it has been created. */
bool os_folder_is_usable(const char *dir);

/* Makes or finds a temporary folder that no other user can have touched, or returns NULL. */
char *os_folder_private(const char *name);
