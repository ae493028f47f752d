/* Whether x(p) makes M, less its known factors if there are any, a probable prime. Each bit of the
 * factors costs a squaring on the host, so a thread does those while the device works. */
#pragma once

#include "math/mersenne.h"

typedef struct Verdict Verdict;

/* `factors` may be NULL. */
Verdict *verdict_new(uint32_t p, const char *factors);

/* Waits for one squaring at most. */
void verdict_free(Verdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verdict, verdict_free)

bool verdict_is_ready(Verdict *verdict);

/* Waits until it is ready. */
bool verdict_is_probable_prime(Verdict *verdict, mpz_srcptr last);
