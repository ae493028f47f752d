#include "planning/tuner.h"

#include "engine/batch_size.h"
#include "engine/start_check.h"
#include "engine/tuning.h"
#include "jobs/ll.h"

#define MAX_TRIALS 8
#define TIMED_BATCHES 3

/* The lengths' limits were measured on the planner's choices, so no other may be much less exact.
 */
#define ROUNDOFF_MARGIN 1.1

/* Less than this is noise. */
#define LEAST_GAIN 1.01

/* What every trial must reproduce. The first, which GMP has checked like the rest, sets it. */
typedef struct {
    Background *check;
    mpz_t start, end;
    uint32_t batch;
    double roundoff;
} Reference;

/* Also warms the device up. */
static bool choose_batch(Reference *reference, Engine *engine, GError **error)
{
    BatchSize batch_size = batch_size_new(false);
    for (uint32_t last = 0; batch_size.batch > 2 * last;) {
        const int64_t start_us = g_get_monotonic_time();
        last = batch_size.batch;
        if (!engine_square(engine, 0, LL_ADDEND, last, error))
            return false;
        batch_size_note(&batch_size, last, start_us);
    }
    reference->batch = batch_size.batch;
    return true;
}

static bool run_trial(Trial *trial, Reference *reference, const char *cache_dir, GError **error)
{
    const bool is_first = reference->batch == 0;
    g_autoptr(Engine) engine = engine_new(&trial->plan, 1, cache_dir, error);
    if (!engine || !start_check_run(reference->check, engine, error) ||
        (is_first && !choose_batch(reference, engine, error)) ||
        !engine_write(engine, 0, reference->start, 1, error))
        return false;
    engine_take_roundoff(engine);
    trial->us_per_iteration = G_MAXDOUBLE;
    for (int i = 0; i < TIMED_BATCHES; i++) {
        const int64_t start_us = g_get_monotonic_time();
        if (!engine_square(engine, 0, LL_ADDEND, reference->batch, error))
            return false;
        const double time = (double)(g_get_monotonic_time() - start_us) / reference->batch;
        trial->us_per_iteration = MIN(trial->us_per_iteration, time);
    }
    trial->roundoff = engine_take_roundoff(engine);
    if (is_first)
        reference->roundoff = trial->roundoff;
    g_auto(Number) end;
    mpz_init(end);
    if (!engine_read(engine, 0, is_first ? reference->end : end, error))
        return false;
    if (!is_first && mpz_cmp(end, reference->end) != 0)
        return fail(error, LLCL_ERROR_MISMATCH, "its residue differs from the first plan's");
    return trial->roundoff <= reference->roundoff * ROUNDOFF_MARGIN ||
           fail(error, LLCL_ERROR_ROUNDOFF, "its round-off is higher than the first plan's");
}

static bool run_trials(Trial *winner, const GArray *plans, Reference *reference,
                       const char *cache_dir, TrialFunction tell, void *data, GError **error)
{
    for (unsigned i = 0; i < MIN(plans->len, MAX_TRIALS); i++) {
        Trial trial = {.plan = g_array_index(plans, Plan, i)};
        g_autoptr(GError) failure = NULL;
        if (!run_trial(&trial, reference, cache_dir, i == 0 ? error : &failure) && i == 0)
            return false;
        trial.problem = failure ? failure->message : NULL;
        tell(&trial, data);
        if (i == 0 || (!failure && trial.us_per_iteration * LEAST_GAIN < winner->us_per_iteration))
            *winner = trial;
    }
    return true;
}

bool tuner_run(Trial *winner, uint32_t p, const Hardware *hardware, TrialFunction tell, void *data,
               GError **error)
{
    Plan plan;
    if (!planning_default(&plan, p, hardware, error))
        return false;
    for (plan.p = tuning_last_exponent(&plan); !is_prime(plan.p);)
        plan.p--;
    p = plan.p;
    g_autoptr(GArray) plans = plan_candidates(&plan);
    Reference reference = {.check = start_check_prepare(p)};
    mpz_inits(reference.start, reference.end, NULL);
    mersenne_random(reference.start, p, g_random_int());
    const bool tuned =
        run_trials(winner, plans, &reference, hardware->cache_dir, tell, data, error) &&
        tuning_store(&winner->plan, hardware->cache_dir, error);
    mpz_clears(reference.start, reference.end, NULL);
    background_drop(reference.check);
    return tuned;
}
