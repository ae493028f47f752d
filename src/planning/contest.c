#include "planning/contest.h"

#include "engine/choice.h"
#include "engine/fused_count.h"

/* From the one that matters most. A rival keeps the leader's traits before the one that it changes.
 */
enum { MIDDLES, FORM, SPILLS, LENGTH, COLUMN_THREADS, HEIGHT, ROW_THREADS, N_TRAITS };

struct Contest {
    GArray *rankings[N_RANKINGS]; /* Plans, from the best. */
    GPtrArray *given;             /* It points into those. */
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

static double count_work(const Plan *plan)
{
    return count_shape(&plan->shape);
}

static int least_work_first(const void *first, const void *second)
{
    const double a = count_work(first), b = count_work(second);
    return (a > b) - (a < b);
}

Contest *contest_new(const Plan *plan)
{
    Contest *contest = g_new(Contest, 1);
    *contest = (Contest){.given = g_ptr_array_new()};
    for (Ranking ranking = 0; ranking < N_RANKINGS; ranking++)
        contest->rankings[ranking] = plan_candidates(plan, ranking);
    /* Here a plan that needs a trial is as good as any. */
    g_array_sort(contest->rankings[BY_COUNT], least_work_first);
    return contest;
}

void contest_free(Contest *contest)
{
    for (Ranking ranking = 0; ranking < N_RANKINGS; ranking++)
        g_array_unref(contest->rankings[ranking]);
    g_ptr_array_unref(contest->given);
    g_free(contest);
}

static gboolean are_same(const void *first, const void *second)
{
    g_autofree char *a = shape_describe(&((const Plan *)first)->shape),
                    *b = shape_describe(&((const Plan *)second)->shape);
    return g_str_equal(a, b);
}

static const Plan *give_first(Contest *contest, const GArray *ranking, const Plan *like)
{
    for (unsigned i = 0; i < ranking->len; i++) {
        Plan *plan = &g_array_index(ranking, Plan, i);
        if (like && likeness(plan, like) <= FORM)
            continue;
        if (g_ptr_array_find_with_equal_func(contest->given, plan, are_same, NULL))
            return NULL;
        g_ptr_array_add(contest->given, plan);
        return plan;
    }
    return NULL;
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
    for (unsigned tries = 0; tries < N_RANKINGS * N_TRAITS; tries++) {
        const unsigned turn = contest->turn++, trait = turn % N_TRAITS;
        const GArray *ranking = contest->rankings[turn / N_TRAITS % 2 ? BY_MODEL : BY_COUNT];
        for (unsigned i = 0; i < ranking->len; i++) {
            Plan *plan = &g_array_index(ranking, Plan, i);
            if (likeness(plan, leader) == trait && is_new(contest, plan, trait) &&
                count_work(plan) < 1.12 * count_work(leader)) {
                g_ptr_array_add(contest->given, plan);
                return plan;
            }
        }
    }
    return NULL;
}
