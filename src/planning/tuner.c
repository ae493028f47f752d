#include "planning/tuner.h"

#include "engine/batch_size.h"
#include "engine/rates.h"
#include "engine/start_check.h"
#include "engine/tuning.h"
#include "jobs/ll.h"
#include "planning/contest.h"

#include <math.h>

#define MAX_TRIALS 16
#define TIMED_BATCHES 2

/* A job spends at most so much, and such a share of its time. */
#define MOST_US (2 * G_TIME_SPAN_MINUTE)
#define JOB_SHARE 0.01

/* Building a plan's kernels takes at least this, and a tuning is worth it only with a few. */
#define LEAST_TRIAL_US (5 * G_TIME_SPAN_SECOND)
#define LEAST_US (6 * LEAST_TRIAL_US)

/* Less than this is noise. */
#define LEAST_GAIN 1.01

/* A number type is out once it seems so many times slower: by the device's rates, or by a trial. */
#define OUT_BY_RATES 2
#define OUT_BY_TRIAL 1.5

/* The trials of one number type. They run at the largest exponent that its record holds for. */
typedef struct {
    Contest *contest;
    Background *check;
    mpz_t start, end; /* Every trial must get from one to the other. */
    uint32_t batch;   /* 0 until a trial has passed. */
} Heat;

typedef struct {
    const Hardware *hardware;
    Tuning tuning;
    Plan asked;    /* For the user's exponent. */
    Heat heats[2]; /* With doubles, and without. */
    Trial winner;
    unsigned trials;
    bool is_over;
    int64_t start_us, longest_us;
    GError *failure; /* The first of a trial, until one passes; or that of storing. */
} Tuner;

/* Also warms the device up. */
static bool choose_batch(uint32_t *batch, Engine *engine, GError **error)
{
    BatchSize batch_size = batch_size_new(false);
    for (uint32_t last = 0; batch_size.batch > 2 * last;) {
        const int64_t start_us = g_get_monotonic_time();
        last = batch_size.batch;
        if (!engine_square(engine, 0, LL_ADDEND, last, error))
            return false;
        batch_size_note(&batch_size, last, start_us);
    }
    *batch = batch_size.batch;
    return true;
}

/* The lengths' limits were measured on the planner's choices, and let one test in a hundred reach
 * the limit of round-off. The largest of n normal errors grows as sqrt(log n). */
static double most_roundoff(const Plan *plan, uint32_t iterations)
{
    const double words = plan->length;
    return ENGINE_ROUNDOFF_LIMIT * sqrt(log(words * iterations) / log(words * plan->p * 100));
}

static bool run_trial(Trial *trial, Heat *heat, const char *cache_dir, GError **error)
{
    uint32_t batch = heat->batch;
    g_autoptr(Engine) engine = engine_new(&trial->plan, 1, cache_dir, error);
    if (!engine || !start_check_run(heat->check, engine, error) ||
        (!batch && !choose_batch(&batch, engine, error)) ||
        !engine_write(engine, 0, heat->start, 1, error))
        return false;
    engine_take_roundoff(engine);
    trial->us_per_iteration = INFINITY;
    double roundoff = INFINITY; /* The lower of the batches', since one may be high by chance. */
    for (int i = 0; i < TIMED_BATCHES; i++) {
        const int64_t start_us = g_get_monotonic_time();
        if (!engine_square(engine, 0, LL_ADDEND, batch, error))
            return false;
        const double time = (double)(g_get_monotonic_time() - start_us) / batch;
        trial->us_per_iteration = MIN(trial->us_per_iteration, time);
        roundoff = fmin(roundoff, engine_take_roundoff(engine));
    }
    if (roundoff > most_roundoff(&trial->plan, TIMED_BATCHES * batch))
        return fail(error, LLCL_ERROR_ROUNDOFF, "its round-off is too high for a whole test");
    g_auto(Number) end;
    mpz_init(end);
    if (!engine_read(engine, 0, heat->batch ? end : heat->end, error))
        return false;
    if (heat->batch && mpz_cmp(end, heat->end) != 0)
        return fail(error, LLCL_ERROR_MISMATCH, "its residue differs from the first plan's");
    heat->batch = batch;
    return true;
}

static void take_winner(Tuner *tuner, const Trial *trial)
{
    const char *cache_dir = tuner->hardware->cache_dir;
    tuner->winner = *trial;
    g_clear_error(&tuner->failure);
    tuner->is_over =
        !tuning_store(&trial->plan, cache_dir, &tuner->failure) ||
        (planning_has_both_types(tuner->hardware) &&
         !tuning_store_numbers(trial->plan.numbers, &tuner->asked, cache_dir, &tuner->failure));
}

/* Time is kept for one more plan, as the job has yet to start on the winner. */
static bool may_go_on(const Tuner *tuner)
{
    const int64_t end_us = g_get_monotonic_time() + 2 * tuner->longest_us;
    return !tuner->is_over && tuner->trials < MAX_TRIALS &&
           (!tuner->tuning.limit_us || end_us - tuner->start_us <= tuner->tuning.limit_us);
}

/* Returns its time, or 0 if there is none. */
static double try_plan(Tuner *tuner, const Plan *plan)
{
    if (!plan || !may_go_on(tuner))
        return 0;
    const int64_t start_us = g_get_monotonic_time();
    Trial trial = {.plan = *plan};
    g_autoptr(GError) failure = NULL;
    if (!run_trial(&trial, &tuner->heats[plan->numbers.single], tuner->hardware->cache_dir,
                   &failure))
        trial.problem = failure->message;
    else if (trial.us_per_iteration * LEAST_GAIN < tuner->winner.us_per_iteration)
        take_winner(tuner, &trial);
    if (failure && !tuner->failure && isinf(tuner->winner.us_per_iteration))
        tuner->failure = g_error_copy(failure);
    tuner->trials++;
    tuner->longest_us = MAX(tuner->longest_us, g_get_monotonic_time() - start_us);
    tuner->is_over |= !tuner->tuning.tell(&trial, tuner->tuning.data);
    return failure ? 0 : trial.us_per_iteration;
}

static Contest *open_heat(Tuner *tuner, NumberType numbers)
{
    Heat *heat = &tuner->heats[numbers.single];
    Plan plan = tuner->asked;
    plan.numbers = numbers;
    for (plan.p = tuning_last_exponent(&plan); !is_prime(plan.p);)
        plan.p--;
    *heat = (Heat){.contest = contest_new(&plan), .check = start_check_prepare(plan.p)};
    mpz_inits(heat->start, heat->end, NULL);
    mersenne_random(heat->start, plan.p, g_random_int());
    return heat->contest;
}

static void close_heat(Heat *heat)
{
    if (!heat->contest)
        return;
    mpz_clears(heat->start, heat->end, NULL);
    background_drop(heat->check);
    contest_free(heat->contest);
}

static void try_other_type(Tuner *tuner)
{
    const Hardware *hardware = tuner->hardware;
    const NumberType first = tuner->asked.numbers;
    const NumberType other = first.single ? NUMBERS_FP64 : NUMBERS_NO_FP64;
    Rates rates;
    if (!planning_has_both_types(hardware) || !may_go_on(tuner) ||
        !probe_rates(&rates, hardware->device, hardware->cache_dir) ||
        rates_time(&rates, other, tuner->asked.p, 0) >
            OUT_BY_RATES * rates_time(&rates, first, tuner->asked.p, 0))
        return;
    Contest *contest = open_heat(tuner, other);
    if (try_plan(tuner, contest_best_by_count(contest)) <
        OUT_BY_TRIAL * tuner->winner.us_per_iteration)
        try_plan(tuner, contest_best_by_model(contest, NULL));
}

bool tuner_run(Trial *winner, uint32_t p, const Hardware *hardware, Tuning tuning, GError **error)
{
    Tuner tuner = {hardware, tuning, .start_us = g_get_monotonic_time(),
                   .longest_us = LEAST_TRIAL_US};
    if (!planning_default(&tuner.asked, p, hardware, error))
        return false;
    tuner.winner = (Trial){.plan = tuner.asked, .us_per_iteration = INFINITY};
    Contest *contest = open_heat(&tuner, tuner.asked.numbers);
    try_plan(&tuner, contest_best_by_model(contest, NULL));
    try_plan(&tuner, contest_best_by_count(contest));
    try_other_type(&tuner);
    const Plan *leader = &tuner.winner.plan, *rival;
    contest = tuner.heats[leader->numbers.single].contest;
    try_plan(&tuner, contest_best_by_model(contest, leader));
    while (may_go_on(&tuner) && (rival = contest_rival_of(contest, leader)))
        try_plan(&tuner, rival);
    for (size_t i = 0; i < G_N_ELEMENTS(tuner.heats); i++)
        close_heat(&tuner.heats[i]);
    *winner = tuner.winner;
    return error_pass_on(error, &tuner.failure);
}

int64_t tuner_time_for(uint32_t p, const Hardware *hardware, double left_us)
{
    const bool is_asked = hardware->tunes == USE_ALWAYS;
    const double time_us = is_asked ? MOST_US : MIN(JOB_SHARE * left_us, MOST_US);
    Plan plan;
    if (hardware->tunes == USE_NEVER || time_us < LEAST_US || hardware->length ||
        !hardware->cache_dir || !planning_default(&plan, p, hardware, NULL))
        return 0;
    const bool suits =
        plan.engine->shapes && (is_asked || !(plan.limits.is_cpu || hardware->polite));
    return suits && !tuning_apply(&plan, hardware->cache_dir) ? (int64_t)time_us : 0;
}

char *trial_describe(const Trial *trial)
{
    g_autofree char *length = length_format(trial->plan.length),
                    *shape = shape_describe(&trial->plan.shape);
    g_autofree char *finding = trial->problem
                                   ? g_strconcat("not usable: ", trial->problem, NULL)
                                   : g_strdup_printf("%.2f us/iter", trial->us_per_iteration);
    g_autofree char *text =
        g_strdup_printf("%s%s, %s: %s", length,
                        trial->plan.numbers.single ? " without doubles" : "", shape, finding);
    return g_utf8_make_valid(text, -1);
}
