#include "driver/keeper.h"

#include "driver/start.h"
#include "store/proof_store.h"
#include "store/result.h"

#define RETRY_US (5 * G_USEC_PER_SEC)

static Checkpoint *start_anew(const TestOptions *options, GError **error)
{
    const uint32_t shift = options->shift == TEST_RANDOM_SHIFT
                               ? (uint32_t)g_random_int_range(1, (gint32)options->p)
                               : options->shift;
    return start_state(options, &options->task, shift, error);
}

/* Unfinished work serves any assignment, except that each Cert has its own start. */
static bool is_for_another_assignment(const Keeper *keeper, const Checkpoint *saved)
{
    const Task *task = &keeper->options->task;
    if (!keeper->options->is_assignment || (!saved->result && task->kind != TEST_CERT))
        return false;
    if (!task_is_like(task, &saved->task))
        return true;
    return *task->aid ? !g_str_equal(task->aid, saved->task.aid)
                      : saved->reported && !folder_is_queued(keeper->folder);
}

bool keeper_vacate(Folder *folder, const char *dir, uint32_t p, TestKind kind, GError **error)
{
    history_restart(dir, p, kind);
    if (kind == TEST_PRP)
        proof_store_lower((ProofStore){dir, p}, 0);
    return folder_set_aside(folder, 0, "earlier", error);
}

static bool start_over(Keeper *keeper, GError **error)
{
    const TestOptions *options = keeper->options;
    const Checkpoint *saved = keeper->saved;
    /* A crash may have kept the earlier assignment's result from its file. */
    if (saved && saved->result && !saved->reported && *saved->task.aid &&
        !result_append(options->results_path, saved->result, error))
        return false;
    checkpoint_assign(&keeper->saved, NULL);
    return keeper_vacate(keeper->folder, options->dir, options->p, options->task.kind, error);
}

static bool load(Keeper *keeper, GError **error)
{
    const TestOptions *options = keeper->options;
    Folder *folder = keeper->folder =
        folder_open(options->dir, options->p, options->task.kind, options->observer.notice, error);
    uint32_t furthest = 0;
    if (!folder || (options->fresh && !start_over(keeper, error)) ||
        !folder_load(folder, options->last_iteration, &keeper->saved, error) ||
        (keeper->saved && is_for_another_assignment(keeper, keeper->saved) &&
         !start_over(keeper, error)) ||
        !folder_furthest(folder, &furthest, error))
        return false;
    if (keeper->saved && keeper->saved->ahead.iteration > options->last_iteration) {
        furthest = MAX(furthest, keeper->saved->ahead.iteration);
        keeper->saved->ahead.iteration = 0;
    }
    keeper->is_read_only = furthest > options->last_iteration;
    if (keeper->is_read_only)
        test_notice(options, "%s is already at iteration %u, so this run saves nothing",
                    folder_path(folder), furthest);
    return true;
}

static Checkpoint *resume(const TestOptions *options, Checkpoint *saved)
{
    const uint32_t shift = first_shift(saved->p, saved->iteration, saved->shift);
    if (options->shift != TEST_RANDOM_SHIFT && options->shift != shift)
        test_notice(options, "the test began with shift %u and keeps it; --fresh starts over",
                    shift);
    if (options->is_assignment && !saved->result)
        saved->task = options->task;
    return checkpoint_ref(saved);
}

Checkpoint *keeper_open(Keeper *keeper, const TestOptions *options, GError **error)
{
    *keeper = (Keeper){.options = options};
    if (options->shift != TEST_RANDOM_SHIFT && options->shift >= options->p) {
        fail(error, LLCL_ERROR_USAGE, "the shift must be less than the exponent, %u", options->p);
        return NULL;
    }
    if (options->dir && !load(keeper, error))
        return NULL;
    Checkpoint *from = keeper->saved ? resume(options, keeper->saved) : start_anew(options, error);
    if (from && !from->result && keeper_writes(keeper))
        keeper->proof_power = prover_plan(options, from);
    return from;
}

void keeper_clear(Keeper *keeper)
{
    g_clear_pointer(&keeper->folder, folder_close);
    checkpoint_assign(&keeper->saved, NULL);
    checkpoint_assign(&keeper->unsaved, NULL);
}

bool keeper_writes(const Keeper *keeper)
{
    return keeper->folder && !keeper->is_read_only;
}

bool keeper_write(Keeper *keeper, Checkpoint *state, unsigned keep, GError **error)
{
    if (keeper_writes(keeper) && state != keeper->saved) {
        keeper->proof_power = prover_make_room(keeper->options, keeper->proof_power);
        if (!folder_save(keeper->folder, state, keep, error))
            return false;
    }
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
    if (keeper_write(keeper, keeper->unsaved, keeper->options->keep, &failure)) {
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
    if (checkpoint_reach(state) == 0 && !keeper->unsaved)
        return true;
    return keeper_write(keeper, state, keeper->options->keep, NULL) ||
           keeper_write(keeper, state, keeper->options->keep, error);
}

void keeper_note(Keeper *keeper, const GArray *residues, const GPtrArray *points)
{
    if (residues && keeper_writes(keeper))
        history_append(keeper->options->dir, (const Residue *)residues->data, residues->len);
    for (unsigned i = 0; points && i < points->len; i++)
        keeper->proof_power = prover_keep(keeper->options, keeper->proof_power, points->pdata[i]);
}

/* The flag only protects the save from pruning, so a failure to write it loses nothing. */
void keeper_mark_passed(Keeper *keeper, const Checkpoint *state)
{
    if (!keeper_writes(keeper) || state->jacobi_passed || state->iteration == 0)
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
    if ((keeper_writes(keeper) &&
         !folder_set_aside(keeper->folder, bad->iteration, "failed-jacobi", error)) ||
        (keeper->folder && !folder_load(keeper->folder, bad->iteration - 1, &keeper->saved, error)))
        return NULL;
    const uint32_t shift = first_shift(bad->p, bad->iteration, bad->shift);
    Checkpoint *state = keeper->saved ? checkpoint_ref(keeper->saved)
                                      : start_state(keeper->options, &bad->task, shift, error);
    if (state && keeper_writes(keeper))
        history_append(keeper->options->dir, (Residue[]){residue_of(state)}, 1);
    return state;
}
