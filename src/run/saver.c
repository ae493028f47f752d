#include "run/saver.h"

#include "jobs/kind.h"
#include "run/inputs.h"
#include "store/history.h"

#define RETRY_US (5 * G_USEC_PER_SEC)

static uint32_t choose_shift(const Request *request)
{
    return request->shift == RANDOM_SHIFT ? (uint32_t)g_random_int_range(1, (gint32)request->p)
                                          : request->shift;
}

static bool load(Saver *saver, const Checkpoint *start, GError **error)
{
    const Request *request = saver->request;
    Folder *folder = saver->folder =
        folder_open(saver->storage->dir, request->p, request->task.kind, saver->notice, error);
    uint32_t furthest = 0;
    if (!folder ||
        !inputs_prepare_folder(folder, request, saver->storage, start, saver->notice, error) ||
        (request->task.kind->has_proof && !proof_store_take_place(saver->prover.store, error)) ||
        !folder_load(folder, request->last_iteration, &saver->saved, error) ||
        !folder_furthest(folder, &furthest, error))
        return false;
    if (saver->saved && saver->saved->ahead.iteration > request->last_iteration) {
        furthest = MAX(furthest, saver->saved->ahead.iteration);
        saver->saved->ahead.iteration = 0;
    }
    saver->is_read_only = furthest > request->last_iteration;
    if (saver->is_read_only)
        notify(saver->notice, "%s is already at iteration %u, so this run saves nothing",
               folder->path, furthest);
    return true;
}

static Checkpoint *resume(const Saver *saver)
{
    const Request *request = saver->request;
    Checkpoint *saved = saver->saved;
    const uint32_t shift = mersenne_shift_before(saved->shift, saved->iteration, saved->p);
    if (request->shift != RANDOM_SHIFT && request->shift != shift)
        notify(saver->notice, "the test began with shift %u and keeps it; --fresh starts over",
               shift);
    if (request->is_assignment && !saved->result_line)
        saved->task = request->task;
    return checkpoint_ref(saved);
}

Prover saver_new_prover(const Request *request, const Storage *storage, NoticeFunction notice)
{
    return (Prover){.store = {storage->dir, request->p},
                    .budget = {storage->proof_bytes, MAX(storage->workers, 1U), storage->keep,
                               storage->proof_dir},
                    .asked_power = storage->proof_power,
                    .is_assignment = request->is_assignment,
                    .notice = notice};
}

Checkpoint *saver_open(Saver *saver, const Request *request, const Storage *storage,
                       NoticeFunction notice, GError **error)
{
    *saver =
        (Saver){request, storage, notice, .prover = saver_new_prover(request, storage, notice)};
    if (request->shift != RANDOM_SHIFT && request->shift >= request->p) {
        fail(error, LLCL_ERROR_USAGE, "the shift must be less than the exponent, %u", request->p);
        return NULL;
    }
    g_autoptr(GError) failure = NULL;
    g_autoptr(Checkpoint) start =
        job_start(request->p, &request->task, choose_shift(request), storage->dir, &failure);
    if (storage->dir && !load(saver, start, error))
        return NULL;
    /* A Cert can go on without its start file, but not beside one that may be another's. */
    if (saver->saved && (saver->saved->result_line || !error_is(failure, LLCL_ERROR_DAMAGED)))
        return resume(saver);
    error_pass_on(error, &failure);
    return g_steal_pointer(&start);
}

void saver_clear(Saver *saver)
{
    g_clear_pointer(&saver->folder, folder_close);
    checkpoint_assign(&saver->saved, NULL);
    checkpoint_assign(&saver->unsaved, NULL);
    g_clear_error(&saver->gap);
}

bool saver_writes(const Saver *saver)
{
    return saver->folder && !saver->is_read_only && !saver->gap;
}

bool saver_has_lost_folder(const Saver *saver)
{
    return saver_writes(saver) && claim_is_lost(saver->folder->claim);
}

bool saver_renew_folder(Saver *saver, GError **error)
{
    if (!saver_has_lost_folder(saver))
        return true;
    if (!claim_renew(saver->folder->claim, error))
        return false;
    notify(saver->notice, "%s, or its lock, was moved or removed, and is made again",
           saver->folder->path);
    checkpoint_assign(&saver->saved, NULL);
    prover_recheck(&saver->prover);
    return true;
}

bool saver_write(Saver *saver, Checkpoint *state, unsigned keep, GError **error)
{
    if (!saver_renew_folder(saver, error))
        return false;
    if (saver_writes(saver) && state != saver->saved) {
        prover_make_room(&saver->prover);
        if (!folder_save(saver->folder, state, keep, error))
            return false;
    }
    checkpoint_assign(&saver->saved, state);
    return true;
}

void saver_save(Saver *saver, Checkpoint *state)
{
    const bool was_failing = saver->unsaved;
    if (state)
        checkpoint_assign(&saver->unsaved, state);
    else if (!was_failing || g_get_monotonic_time() < saver->retry_us)
        return;

    g_autoptr(GError) failure = NULL;
    if (saver_write(saver, saver->unsaved, saver->storage->keep, &failure)) {
        if (was_failing)
            notify(saver->notice, "saving works again, at iteration %u", saver->unsaved->iteration);
        checkpoint_assign(&saver->unsaved, NULL);
        return;
    }
    saver->retry_us = g_get_monotonic_time() + RETRY_US;
    if (!was_failing)
        notify(saver->notice,
               TROUBLE
               "warning: cannot save (%s); the older checkpoints stand, and llcl keeps trying",
               failure->message);
}

bool saver_save_last(Saver *saver, Checkpoint *state, GError **error)
{
    /* The start of a test that has met no error is not worth a file. */
    if (checkpoint_reach(state) == 0 && !saver->unsaved && !errors_unexplained(state->errors))
        return true;
    return saver_write(saver, state, saver->storage->keep, NULL) ||
           saver_write(saver, state, saver->storage->keep, error);
}

void saver_note(Saver *saver, const GArray *residues, const GPtrArray *points)
{
    if (points)
        saver_renew_folder(saver, NULL);
    if (residues && saver_writes(saver))
        history_append(saver->storage->dir, (const Residue *)residues->data, residues->len);
    for (unsigned i = 0; points && i < points->len && !saver->gap; i++)
        prover_keep(&saver->prover, points->pdata[i], &saver->gap);
}

/* The flag only protects the save from pruning, so a failure to write it loses nothing. */
void saver_mark_passed(Saver *saver, const Checkpoint *state)
{
    if (!saver_writes(saver) || state->jacobi_passed || state->iteration == 0)
        return;
    const bool is_current = saver->saved && saver->saved->iteration == state->iteration;
    g_autoptr(Checkpoint) marked = checkpoint_copy(is_current ? saver->saved : state);
    marked->jacobi_passed = true;
    folder_save(saver->folder, marked, saver->storage->keep, NULL);
}

Checkpoint *saver_go_back(Saver *saver, const Checkpoint *bad, const Checkpoint *latest,
                          GError **error)
{
    checkpoint_assign(&saver->unsaved, NULL);
    checkpoint_assign(&saver->saved, NULL);
    g_autoptr(Checkpoint) state = NULL;
    if (!saver_renew_folder(saver, error) ||
        (saver_writes(saver) &&
         !folder_set_aside(saver->folder, bad->iteration, "failed-jacobi", error)) ||
        (saver->folder && !folder_load(saver->folder, bad->iteration - 1, &state, error)))
        return NULL;
    if (!state)
        state =
            job_start(bad->p, &bad->task, mersenne_shift_before(bad->shift, bad->iteration, bad->p),
                      saver->storage->dir, NULL);
    state->task = latest->task;
    state->errors = latest->errors;
    state->plan_changes = latest->plan_changes;
    if (saver_writes(saver))
        history_append(saver->storage->dir, (Residue[]){residue_of(state)}, 1);
    return g_steal_pointer(&state);
}
