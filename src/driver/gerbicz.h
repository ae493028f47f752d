/* Squarings of register 0 under Gerbicz's check.
 *
 * From a trusted u, let d be the product of the values at the start of each block of L squarings,
 * and x the value at the end of the last block. Squaring d L times moves each factor one block on,
 * so u d^(2^L) = d x. A wrong squaring anywhere since u breaks that. */
#pragma once

#include "driver/powers.h"
#include "store/checkpoint.h"

#define GERBICZ_REGISTERS 3

typedef struct {
    uint32_t block;  /* L, or 0 while register 0 holds the trusted value. */
    uint32_t filled; /* The squarings of the last block so far. */
} Gerbicz;

/* The L that makes a check after so many squarings cheapest. The speed may be 0, for unknown. */
uint32_t gerbicz_choose_block(uint32_t squarings, double us_per_iteration);

/* `block` is used if this is the first run since a check. */
bool gerbicz_run(Gerbicz *gerbicz, Engine *engine, uint32_t count, uint32_t block, GError **error);

/* Fails with LLCL_ERROR_GERBICZ unless `reached`, as read from register 0, follows from `trusted`.
 * If it is stopped, the run can still go on or be put away. */
bool gerbicz_check(Gerbicz *gerbicz, Calculator *calculator, mpz_srcptr trusted, mpz_srcptr reached,
                   GError **error);

/* Puts unchecked work into the `ahead` of the trusted state, and takes it out again. */
bool gerbicz_put_away(const Gerbicz *gerbicz, Engine *engine, Ahead *ahead, GError **error);
bool gerbicz_take_up(Gerbicz *gerbicz, Engine *engine, const Checkpoint *from, GError **error);
