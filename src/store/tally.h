/* The iterations that a folder's daemon has done on each of its last days, in UTC. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* Counts them for today. A failure is ignored. */
void tally_add(const char *dir, uint32_t iterations);

/* An object with a number for each date, as in 2027-01-02. */
json_t *tally_read(const char *dir);
