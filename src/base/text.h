/* Text files as people save them, and amounts as people type and read them. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* The file as UTF-8, whatever its encoding, with a byte order mark turned into a space. */
char *text_read_file(const char *path, size_t max_bytes, GError **error);

/* Reads "1398269" or "1,398,269". */
bool text_parse_count(const char *text, uint32_t least, uint32_t most, uint32_t *count,
                      GError **error);

/* Reads "30s", "10m" or "2h". */
bool text_parse_duration(const char *text, int64_t *duration_us, GError **error);

/* As in "0:07", "1:02:03" or "3d 04:05". */
char *text_format_duration(int64_t duration_us);
