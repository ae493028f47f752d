#include "jobs/gerbicz.h"

#include <math.h>

enum { VALUE, PRODUCT, SPARE, N_REGISTERS };

#define MAX_BLOCK 4000

/* A block costs a multiplication, worth two squarings, and a wait for the device. */
#define WAIT_US 1000

/* The L that makes the next check cheapest. */
static uint32_t choose_block(Forecast forecast)
{
    const uint32_t squarings = forecast.squarings;
    const double us_per_iteration = forecast.us_per_iteration;
    const double block_cost = 2 + (us_per_iteration > 0 ? WAIT_US / us_per_iteration : 0);
    return (uint32_t)CLAMP(sqrt(squarings * block_cost / 1.5), 1,
                           MIN(MAX(squarings, 1), MAX_BLOCK));
}

static bool advance(Squarer *squarer, uint32_t count, Forecast forecast, GError **error)
{
    Engine *engine = squarer->batched.engine;
    while (count) {
        if (!squarer->block) {
            squarer->block = choose_block(forecast);
            if (!engine_copy(engine, PRODUCT, VALUE, error))
                return false;
        } else if (squarer->filled == squarer->block) {
            squarer->filled = 0;
            if (!engine_multiply(engine, PRODUCT, VALUE, error))
                return false;
        }
        const uint32_t run = MIN(count, squarer->block - squarer->filled);
        if (!engine_square(engine, VALUE, 0, run, error))
            return false;
        squarer->filled += run;
        count -= run;
    }
    return true;
}

/* The last block is finished on a copy, so a check can fall on any iteration. That copy comes from
 * the host, so the check also covers the read. */
static bool check(Squarer *squarer, const Checkpoint *state, const Checkpoint *last, GError **error)
{
    BatchedEngine *batched = &squarer->batched;
    Engine *engine = batched->engine;
    g_auto(Number) left;
    g_auto(Number) right;
    mpz_inits(left, right, NULL);
    if (!engine_write(engine, SPARE, state->residue, 0, error) ||
        !powers_square(batched, SPARE, squarer->block - squarer->filled, error) ||
        !engine_multiply(engine, SPARE, PRODUCT, error) ||
        !engine_read(engine, SPARE, right, error) || !engine_copy(engine, SPARE, PRODUCT, error) ||
        !powers_square(batched, SPARE, squarer->block, error) ||
        !engine_write(engine, PRODUCT, last->residue, 0, error) ||
        !engine_multiply(engine, SPARE, PRODUCT, error) || !engine_read(engine, SPARE, left, error))
        return false;
    squarer->block = squarer->filled = 0;
    /* Lost data would make both sides zero. */
    return (mpz_cmp(left, right) == 0 && mpz_sgn(left) != 0) ||
           fail(error, LLCL_ERROR_GERBICZ, "the squarings failed the Gerbicz check");
}

static bool suspend(const Squarer *squarer, Ahead *ahead, GError **error)
{
    Engine *engine = squarer->batched.engine;
    ahead->block = squarer->block;
    return engine_read(engine, VALUE, ahead->residue, error) &&
           engine_read(engine, PRODUCT, ahead->product, error);
}

static bool load(Squarer *squarer, const Checkpoint *from, GError **error)
{
    Engine *engine = squarer->batched.engine;
    const Ahead *ahead = &from->ahead;
    squarer->block = squarer->filled = 0;
    if (!ahead->iteration)
        return engine_write(engine, VALUE, from->residue, from->shift, error);
    const uint32_t squarings = ahead->iteration - from->iteration;
    squarer->block = ahead->block;
    squarer->filled = (squarings - 1) % ahead->block + 1;
    return engine_write(engine, VALUE, ahead->residue,
                        mersenne_shift_after(from->shift, squarings, from->p), error) &&
           engine_write(engine, PRODUCT, ahead->product, 0, error);
}

const Squaring gerbicz_squaring = {N_REGISTERS, 0, load, advance, check, suspend};

bool gerbicz_is_possible(const Checkpoint *state)
{
    return mpz_sgn(state->residue) != 0;
}
