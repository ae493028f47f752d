#include "driver/gerbicz.h"

#include <math.h>

enum { VALUE, PRODUCT, SPARE };

#define MAX_BLOCK 4000

/* A block costs a multiplication, worth two squarings, and a wait for the device. */
#define WAIT_US 1000

uint32_t gerbicz_choose_block(uint32_t squarings, double us_per_iteration)
{
    const double block_cost = 2 + (us_per_iteration > 0 ? WAIT_US / us_per_iteration : 0);
    return (uint32_t)CLAMP(sqrt(squarings * block_cost / 1.5), 1,
                           MIN(MAX(squarings, 1), MAX_BLOCK));
}

bool gerbicz_run(Gerbicz *gerbicz, Engine *engine, uint32_t count, uint32_t block, GError **error)
{
    while (count) {
        if (!gerbicz->block) {
            *gerbicz = (Gerbicz){block, 0};
            if (!engine_copy(engine, PRODUCT, VALUE, error))
                return false;
        } else if (gerbicz->filled == gerbicz->block) {
            gerbicz->filled = 0;
            if (!engine_multiply(engine, PRODUCT, VALUE, error))
                return false;
        }
        const uint32_t run = MIN(count, gerbicz->block - gerbicz->filled);
        if (!engine_square(engine, VALUE, 0, run, error))
            return false;
        gerbicz->filled += run;
        count -= run;
    }
    return true;
}

/* The last block is finished on a copy, so a check can fall on any iteration. That copy comes from
 * the host, so the check also covers the read. */
bool gerbicz_check(Gerbicz *gerbicz, Calculator *calculator, mpz_srcptr trusted, mpz_srcptr reached,
                   GError **error)
{
    Engine *engine = calculator->engine;
    g_auto(Number) left;
    g_auto(Number) right;
    mpz_inits(left, right, NULL);
    if (!engine_write(engine, SPARE, reached, 0, error) ||
        !powers_square(calculator, SPARE, gerbicz->block - gerbicz->filled, error) ||
        !engine_multiply(engine, SPARE, PRODUCT, error) ||
        !engine_read(engine, SPARE, right, error) || !engine_copy(engine, SPARE, PRODUCT, error) ||
        !powers_square(calculator, SPARE, gerbicz->block, error) ||
        !engine_write(engine, PRODUCT, trusted, 0, error) ||
        !engine_multiply(engine, SPARE, PRODUCT, error) || !engine_read(engine, SPARE, left, error))
        return false;
    *gerbicz = (Gerbicz){0};
    /* Lost data would make both sides zero. */
    return (mpz_cmp(left, right) == 0 && mpz_sgn(left) != 0) ||
           fail(error, LLCL_ERROR_GERBICZ, "the squarings failed the Gerbicz check");
}

bool gerbicz_put_away(const Gerbicz *gerbicz, Engine *engine, Ahead *ahead, GError **error)
{
    ahead->block = gerbicz->block;
    return engine_read(engine, VALUE, ahead->residue, error) &&
           engine_read(engine, PRODUCT, ahead->product, error);
}

bool gerbicz_take_up(Gerbicz *gerbicz, Engine *engine, const Checkpoint *from, GError **error)
{
    const Ahead *ahead = &from->ahead;
    const uint32_t squarings = ahead->iteration - from->iteration;
    *gerbicz = (Gerbicz){ahead->block, (squarings - 1) % ahead->block + 1};
    return engine_write(engine, VALUE, ahead->residue,
                        mersenne_shift_after(from->shift, squarings, from->p), error) &&
           engine_write(engine, PRODUCT, ahead->product, 0, error);
}
