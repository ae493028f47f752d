#include "planning/contest.h"

#include "engine/choice.h"

#include <math.h>

/* From the one that matters most. A rival keeps the leader's traits before the one that it changes.
 */
enum { MIDDLES, FORM, SPILLS, LENGTH, COLUMN_THREADS, HEIGHT, ROW_THREADS, N_TRAITS };

enum { BY_COUNT, BY_MODEL, N_RANKINGS };

struct Contest {
    GArray *plans;
    GPtrArray *rankings[N_RANKINGS], *given; /* These point into `plans`. */
    unsigned turn;
};

/* The leading traits that two plans share. */
static unsigned likeness(const Plan *a, const Plan *b)
{
    const FusedShape *x = &a->shape, *y = &b->shape;
    const bool same[N_TRAITS] = {
        [MIDDLES] = x->n_middles == y->n_middles,
        [FORM] = x->form == y->form,
        [SPILLS] = a->limits.may_spill == b->limits.may_spill,
        [LENGTH] = a->length == b->length,
        [COLUMN_THREADS] = x->columns.threads == y->columns.threads,
        [HEIGHT] = pass_length(&x->columns) == pass_length(&y->columns),
        [ROW_THREADS] = x->rows.threads == y->rows.threads,
    };
    unsigned traits = 0;
    while (traits < N_TRAITS && same[traits])
        traits++;
    return traits;
}

/* In trips through device memory. A warp counts in full even if few of its work-items have a job.
 * Several rounds in a stage, and large tiles, both leave less work to hide a wait behind. */
static double count_pass(const Pass *pass)
{
    const double points = 2.0 * pass_length(pass) * pass_tiles_together(pass);
    double trips = 1 + 0.05 * pass->halvings + 0.02 * pow(points / 1024, 2);
    for (unsigned s = 0; s < pass->stages; s++) {
        const StageJobs jobs = pass_stage_jobs(pass, s);
        const double done = jobs.warps * WARP * pass->radices[s] * pass_job_width(pass, s);
        const double places =
            jobs.rounds * pass->threads * pass->radices[s] * pass_job_width(pass, s);
        trips += (0.25 * done + 0.05 * places) / points + 0.03 * jobs.rounds;
    }
    return trips;
}

static double count_work(const Plan *plan)
{
    static const double launches[] = {
        [FORM_SPLIT] = 1, [FORM_WAITING] = 0.4, [FORM_STREAM] = 0, [FORM_RESIDENT] = -1};
    const FusedShape *shape = &plan->shape;
    return plan->length * (count_pass(&shape->columns) + count_pass(&shape->rows) +
                           2 * shape->n_middles + launches[shape->form]);
}

static int least_work_first(const void *first, const void *second)
{
    const double a = count_work(*(Plan *const *)first), b = count_work(*(Plan *const *)second);
    return (a > b) - (a < b);
}

Contest *contest_new(const Plan *plan)
{
    Contest *contest = g_new(Contest, 1);
    *contest = (Contest){
        plan_candidates(plan), {g_ptr_array_new(), g_ptr_array_new()}, g_ptr_array_new(), 0};
    for (unsigned i = 0; i < N_RANKINGS * contest->plans->len; i++)
        g_ptr_array_add(contest->rankings[i % N_RANKINGS],
                        &g_array_index(contest->plans, Plan, i / N_RANKINGS));
    g_ptr_array_sort(contest->rankings[BY_COUNT], least_work_first);
    return contest;
}

void contest_free(Contest *contest)
{
    for (unsigned i = 0; i < N_RANKINGS; i++)
        g_ptr_array_unref(contest->rankings[i]);
    g_ptr_array_unref(contest->given);
    g_array_unref(contest->plans);
    g_free(contest);
}

static const Plan *give_first(Contest *contest, const GPtrArray *ranking, const Plan *like)
{
    unsigned i = 0;
    while (like && i < ranking->len && likeness(ranking->pdata[i], like) <= FORM)
        i++;
    if (i == ranking->len || g_ptr_array_find(contest->given, ranking->pdata[i], NULL))
        return NULL;
    g_ptr_array_add(contest->given, ranking->pdata[i]);
    return ranking->pdata[i];
}

const Plan *contest_best_by_model(Contest *contest, const Plan *like)
{
    return give_first(contest, contest->rankings[BY_MODEL], like);
}

const Plan *contest_best_by_count(Contest *contest)
{
    return give_first(contest, contest->rankings[BY_COUNT], NULL);
}

/* Whether no plan given so far shares its traits up to this one. */
static bool is_new(const Contest *contest, const Plan *plan, unsigned trait)
{
    for (unsigned i = 0; i < contest->given->len; i++)
        if (likeness(contest->given->pdata[i], plan) > trait)
            return false;
    return true;
}

/* The traits take turns, and after each round of them so do the rankings. A rival that would take
 * far more work is not worth building. */
const Plan *contest_rival_of(Contest *contest, const Plan *leader)
{
    for (unsigned tries = 0; tries < N_TRAITS; tries++) {
        const unsigned turn = contest->turn++, trait = turn % N_TRAITS;
        const GPtrArray *ranking = contest->rankings[turn / N_TRAITS % N_RANKINGS];
        for (unsigned i = 0; i < ranking->len; i++) {
            Plan *plan = ranking->pdata[i];
            if (likeness(plan, leader) == trait && is_new(contest, plan, trait) &&
                count_work(plan) < 1.25 * count_work(leader)) {
                g_ptr_array_add(contest->given, plan);
                return plan;
            }
        }
    }
    return NULL;
}
