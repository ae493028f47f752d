#include "planning/contest.h"

#include "engine/choice.h"

/* From the one that matters most. A rival keeps the leader's traits before the one that it changes.
 */
enum { MIDDLES, FORM, LENGTH, COLUMN_THREADS, HEIGHT, ROW_THREADS, N_TRAITS };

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

/* In trips through device memory. Jobs that work-items sit out count as done, and a work-item that
 * has several in a stage hides less of its waits. */
static double count_pass(const Pass *pass)
{
    const double points = 2.0 * pass_length(pass) * pass_tiles_together(pass);
    double trips = 1 + 0.05 * pass->halvings;
    for (unsigned s = 0; s < pass->stages; s++) {
        const uint32_t rounds = pass_stage_jobs(pass, s).rounds;
        const double places = rounds * pass->threads * pass->radices[s] * pass_job_width(pass, s);
        trips += 0.3 * places / points + 0.03 * rounds;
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

static const Plan *give_first(Contest *contest, const GPtrArray *ranking)
{
    if (!ranking->len || g_ptr_array_find(contest->given, ranking->pdata[0], NULL))
        return NULL;
    g_ptr_array_add(contest->given, ranking->pdata[0]);
    return ranking->pdata[0];
}

const Plan *contest_best_by_model(Contest *contest)
{
    return give_first(contest, contest->rankings[BY_MODEL]);
}

const Plan *contest_best_by_count(Contest *contest)
{
    return give_first(contest, contest->rankings[BY_COUNT]);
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
                count_work(plan) < 1.4 * count_work(leader)) {
                g_ptr_array_add(contest->given, plan);
                return plan;
            }
        }
    }
    return NULL;
}
