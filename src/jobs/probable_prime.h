/* Whether x(p) makes M, less its known factors if there are any, a probable prime. Each bit of the
 * factors costs a squaring on the host, so those are done while the device works. */
#pragma once

#include "base/background.h"
#include "math/mersenne.h"

/* `factors` may be NULL. */
Background *probable_prime_prepare(uint32_t p, const char *factors);

/* Waits until that is done. */
bool probable_prime_holds(Background *prepared, mpz_srcptr last);
