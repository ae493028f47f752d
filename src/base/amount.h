/* Amounts as people type and read them. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define DIGITS "0123456789"

/* Reads "1398269" or "1,398,269". */
bool amount_parse_count(const char *text, uint32_t least, uint32_t most, uint32_t *count,
                        GError **error);

/* Reads "500M" or "1.5GB", in powers of 1000. */
bool amount_parse_size(const char *text, uint64_t *bytes, GError **error);

/* Reads a transform length in words: "73728", "72K" or "7.5M". */
bool amount_parse_length(const char *text, uint32_t longest, uint32_t *length, GError **error);

/* Reads "30s", "10m" or "2h". */
bool amount_parse_duration(const char *text, int64_t *duration_us, GError **error);

/* As in "0:07", "1:02:03" or "3d 04:05". */
char *amount_format_duration(int64_t duration_us);

/* The local time, with the date if that is not soon. */
char *amount_format_time_from_now(int64_t duration_us);
