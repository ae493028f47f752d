/* The result of a primality test, in the forms that LL and PRP share. */
#pragma once

#include "jobs/kind.h"

/* For JobKind.conclude, once the Result is set. */
json_t *verdict_keys(const Checkpoint *final);

/* `news` announces a prime, after its name. `details` end the last line. */
Summary verdict_summarise(const Checkpoint *final, const char *news, const char *details);
