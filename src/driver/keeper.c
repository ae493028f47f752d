#include "driver/keeper.h"

#include "driver/inputs.h"
#include "driver/start.h"

#define RETRY_US (5 * G_USEC_PER_SEC)

static uint32_t choose_shift(const TestOptions *options)
{
    return options->shift == TEST_RANDOM_SHIFT ? (uint32_t)g_random_int_range(1, (gint32)options->p)
                                               : options->shift;
}

static bool load(Keeper *keeper, const Checkpoint *start, GError **error)
{
    const TestOptions *options = keeper->options;
    Folder *folder = keeper->folder =
        folder_open(options->dir, options->p, options->task.kind, options->observer.notice, error);
    uint32_t furthest = 0;
    if (!folder || !inputs_prepare_folder(folder, options, start, error) ||
        !folder_load(folder, options->last_iteration, start_could_lead_to, &keeper->saved, error) ||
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
    const uint32_t shift = mersenne_shift_before(saved->shift, saved->iteration, saved->p);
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
    g_autoptr(GError) failure = NULL;
    g_autoptr(Checkpoint) start =
        start_state(options, &options->task, choose_shift(options), &failure);
    if (options->dir && !load(keeper, start, error))
        return NULL;
    /* A Cert can go on without its start file, but not beside one that may be another's. */
    if (keeper->saved && (keeper->saved->result || !error_is(failure, LLCL_ERROR_DAMAGED)))
        return resume(options, keeper->saved);
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    return g_steal_pointer(&start);
}

void keeper_plan_proof(Keeper *keeper, const Checkpoint *from, const Plan *plan)
{
    if (keeper_writes(keeper))
        keeper->proof_power = prover_plan(keeper->options, from, plan);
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

bool keeper_has_lost_folder(const Keeper *keeper)
{
    return keeper_writes(keeper) && folder_is_lost(keeper->folder);
}

bool keeper_renew_folder(Keeper *keeper, GError **error)
{
    if (!keeper_has_lost_folder(keeper))
        return true;
    if (!folder_renew(keeper->folder, error))
        return false;
    test_notice(keeper->options, "%s, or its lock, was moved or removed, and is made again",
                folder_path(keeper->folder));
    checkpoint_assign(&keeper->saved, NULL);
    keeper->proof_power = prover_recheck(keeper->options, keeper->proof_power);
    return true;
}

bool keeper_write(Keeper *keeper, Checkpoint *state, unsigned keep, GError **error)
{
    if (!keeper_renew_folder(keeper, error))
        return false;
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
    if (checkpoint_reach(state) == 0 && !keeper->unsaved && !errors_unexplained(state->errors))
        return true;
    return keeper_write(keeper, state, keeper->options->keep, NULL) ||
           keeper_write(keeper, state, keeper->options->keep, error);
}

void keeper_note(Keeper *keeper, const GArray *residues, const GPtrArray *points)
{
    if (points)
        keeper_renew_folder(keeper, NULL);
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

Checkpoint *keeper_go_back(Keeper *keeper, const Checkpoint *bad, const Checkpoint *latest,
                           GError **error)
{
    checkpoint_assign(&keeper->unsaved, NULL);
    checkpoint_assign(&keeper->saved, NULL);
    g_autoptr(Checkpoint) state = NULL;
    if (!keeper_renew_folder(keeper, error) ||
        (keeper_writes(keeper) &&
         !folder_set_aside(keeper->folder, bad->iteration, "failed-jacobi", error)) ||
        (keeper->folder &&
         !folder_load(keeper->folder, bad->iteration - 1, start_could_lead_to, &state, error)))
        return NULL;
    if (!state)
        state = start_state(keeper->options, &bad->task,
                            mersenne_shift_before(bad->shift, bad->iteration, bad->p), NULL);
    state->task = latest->task;
    state->errors = latest->errors;
    state->detour = latest->detour;
    if (keeper_writes(keeper))
        history_append(keeper->options->dir, (Residue[]){residue_of(state)}, 1);
    return g_steal_pointer(&state);
}
