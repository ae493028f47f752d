#include "driver/keeper.h"

#include "driver/ll.h"
#include "store/result.h"

#define RETRY_US (5 * G_USEC_PER_SEC)
#define PAUSE_US (G_USEC_PER_SEC / 4)

/* How often a write that the run cannot do without is tried, PAUSE_US apart. */
#define TRIES 3

static Checkpoint *start_anew(const TestOptions *options)
{
    return ll_start(options->p, options->shift == TEST_RANDOM_SHIFT
                                    ? (uint32_t)g_random_int_range(1, (gint32)options->p)
                                    : options->shift);
}

Checkpoint *keeper_open(Keeper *keeper, const TestOptions *options, GError **error)
{
    *keeper = (Keeper){.options = options};
    if (options->shift != TEST_RANDOM_SHIFT && options->shift >= options->p) {
        fail(error, LLCL_ERROR_USAGE, "the shift must be less than the exponent, %u", options->p);
        return NULL;
    }
    if (!options->dir)
        return start_anew(options);
    Folder *folder = keeper->folder =
        folder_open(options->dir, options->p, options->observer.notice, error);
    uint32_t furthest = 0;
    if (!folder || (options->fresh && !folder_set_aside(folder, 0, "earlier", error)) ||
        !folder_load(folder, options->last_iteration, &keeper->saved, error) ||
        !folder_furthest(folder, &furthest, error))
        return NULL;

    keeper->is_read_only = furthest > options->last_iteration;
    if (keeper->is_read_only)
        test_notice(options, "%s is already at iteration %u, so this run saves nothing",
                    folder_path(folder), furthest);
    if (!keeper->saved)
        return start_anew(options);
    if (options->shift != TEST_RANDOM_SHIFT && options->shift != ll_first_shift(keeper->saved))
        test_notice(options, "the test began with shift %u and keeps it; --fresh starts over",
                    ll_first_shift(keeper->saved));
    return checkpoint_ref(keeper->saved);
}

void keeper_clear(Keeper *keeper)
{
    g_clear_pointer(&keeper->folder, folder_close);
    checkpoint_assign(&keeper->saved, NULL);
    checkpoint_assign(&keeper->unsaved, NULL);
}

static bool writes(const Keeper *keeper)
{
    return keeper->folder && !keeper->is_read_only;
}

static bool save(Keeper *keeper, Checkpoint *state, unsigned keep, GError **error)
{
    if (writes(keeper) && state != keeper->saved &&
        !folder_save(keeper->folder, state, keep, error))
        return false;
    checkpoint_assign(&keeper->saved, state);
    return true;
}

void keeper_save(Keeper *keeper, Checkpoint *state)
{
    const bool was_failing = keeper->unsaved;
    if (state)
        checkpoint_assign(&keeper->unsaved, state);
    else if (!was_failing || g_get_monotonic_time() < keeper->retry_us)
        return;

    g_autoptr(GError) failure = NULL;
    if (save(keeper, keeper->unsaved, keeper->options->keep, &failure)) {
        if (was_failing)
            test_notice(keeper->options, "saving works again, at iteration %u",
                        keeper->unsaved->iteration);
        checkpoint_assign(&keeper->unsaved, NULL);
        return;
    }
    keeper->retry_us = g_get_monotonic_time() + RETRY_US;
    if (!was_failing)
        test_notice(keeper->options,
                    "warning: cannot save (%s); the older checkpoints stand, and llcl keeps trying",
                    failure->message);
}

bool keeper_save_last(Keeper *keeper, Checkpoint *state, GError **error)
{
    /* The start of a test that has met no error is not worth a file. */
    if (state->iteration == 0 && !keeper->unsaved)
        return true;
    return save(keeper, state, keeper->options->keep, NULL) ||
           save(keeper, state, keeper->options->keep, error);
}

/* The flag only protects the save from pruning, so a failure to write it loses nothing. */
void keeper_mark_passed(Keeper *keeper, const Checkpoint *state)
{
    if (!writes(keeper) || state->jacobi_passed || state->iteration == 0)
        return;
    const bool is_current = keeper->saved && keeper->saved->iteration == state->iteration;
    g_autoptr(Checkpoint) marked = checkpoint_copy(is_current ? keeper->saved : state);
    marked->jacobi_passed = true;
    folder_save(keeper->folder, marked, keeper->options->keep, NULL);
}

Checkpoint *keeper_go_back(Keeper *keeper, const Checkpoint *bad, GError **error)
{
    checkpoint_assign(&keeper->unsaved, NULL);
    checkpoint_assign(&keeper->saved, NULL);
    if ((writes(keeper) &&
         !folder_set_aside(keeper->folder, bad->iteration, "failed-jacobi", error)) ||
        (keeper->folder && !folder_load(keeper->folder, bad->iteration - 1, &keeper->saved, error)))
        return NULL;
    return keeper->saved ? checkpoint_ref(keeper->saved) : ll_start(bad->p, ll_first_shift(bad));
}

/* The final checkpoint carries the result line until results.txt has it. While neither can be
 * written the result exists only here, so this holds on to it until told to stop. */
static bool store_result(Keeper *keeper, Checkpoint *final, bool appends, GError **error)
{
    const TestOptions *options = keeper->options;
    for (unsigned tries = 1;; tries++) {
        g_autoptr(GError) save_failure = NULL, failure = NULL;
        const bool saved = save(keeper, final, options->keep, &save_failure);
        if (appends ? result_append(options->dir, final->result, &failure) : saved)
            return true;
        const char *reason = (failure ? failure : save_failure)->message;
        if (saved && tries >= TRIES)
            return fail(error, LLCL_ERROR_FILE,
                        "%s; the result is safe in %s, and the same command will record it", reason,
                        folder_path(keeper->folder));
        if (options->should_stop())
            return fail(error, LLCL_ERROR_FILE, "%s; the result is %s", reason, final->result);
        if (tries == TRIES)
            test_notice(options, "warning: %s; llcl keeps trying to record %s", reason,
                        final->result);
        g_usleep(PAUSE_US);
    }
}

/* The checkpoint must say that the result is recorded, or the next run would record another. */
static bool mark_reported(Keeper *keeper, const Checkpoint *final, GError **error)
{
    g_autoptr(Checkpoint) reported = checkpoint_copy(final);
    reported->reported = true;
    const unsigned keep = mpz_sgn(final->residue) == 0 ? UINT_MAX : 1;
    for (unsigned tries = 1; !save(keeper, reported, keep, tries == TRIES ? error : NULL);
         tries++) {
        if (tries == TRIES)
            return false;
        g_usleep(PAUSE_US);
    }
    return true;
}

bool keeper_finish(Keeper *keeper, const Checkpoint *final, Checkpoint *tail, GError **error)
{
    const TestOptions *options = keeper->options;
    if (!writes(keeper) || final->reported)
        return true;
    /* Others will want to redo the end of a prime. */
    if (tail && mpz_sgn(final->residue) == 0)
        keeper_save(keeper, tail);

    g_autoptr(Checkpoint) record = checkpoint_copy(final);
    record->jacobi_passed = true;
    if (!record->result)
        record->result = result_format(final, options->user, options->computer);
    const bool appends = options->last_iteration == TEST_TO_THE_END;
    return store_result(keeper, record, appends, error) &&
           (!appends || mark_reported(keeper, record, error));
}
