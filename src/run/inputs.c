#include "run/inputs.h"

#include "jobs/kind.h"
#include "store/aside.h"
#include "store/proof_store.h"
#include "store/result.h"

typedef struct {
    const Folder *folder;
    const Request *request;
    const Checkpoint *start;
} Inputs;

bool inputs_lack_factors(const Task *task)
{
    return task->residue_type == 5 && !task->factors;
}

static bool differ(const char *a, const char *b)
{
    return *a && *b && !g_str_equal(a, b);
}

/* Other programs' saves name no factors, and mostly no residue type. */
static bool can_take_task(const Checkpoint *saved, const Task *task)
{
    const Task *own = &saved->task;
    return task_is_like(own, task) ||
           (saved->imported && !saved->result_line && !*own->aid &&
            (inputs_lack_factors(own) ? task->factors != NULL : own->residue_type == 0));
}

static bool is_jobs_own(const Checkpoint *saved, const void *data)
{
    const Inputs *inputs = data;
    const Request *request = inputs->request;
    const Task *task = &request->task;
    /* A command names only the Mersenne number, and interim residues do not depend on factors. */
    if (!request->is_assignment)
        return saved->task.residue_type != 5 || request->last_iteration < checkpoint_total(saved);
    if (!can_take_task(saved, task))
        return false;
    const bool has_same_start =
        !inputs->start || !differ(inputs->start->start_hash, saved->start_hash);
    if (!saved->result_line)
        return has_same_start && !differ(task->aid, saved->task.aid);
    const bool is_old_line = folder_is_queued(inputs->folder);
    return (has_same_start || is_old_line) &&
           (*task->aid ? g_str_equal(task->aid, saved->task.aid) : !saved->reported || is_old_line);
}

/* A crash or a full disk may have kept an assignment's result from its file, or a proof from its
 * place. */
static bool deliver(const Folder *folder, const Storage *storage, const Checkpoint *saved,
                    GError **error)
{
    if (!saved || !saved->result_line || saved->reported)
        return true;
    const bool is_due = *saved->task.aid || folder_is_queued(folder) ||
                        result_is_recorded(storage->results_path, saved->result_line);
    return !is_due || (result_append(storage->results_path, saved->result_line, error) &&
                       (!saved->task.kind->has_proof ||
                        proof_store_publish((ProofStore){storage->dir, saved->p},
                                            saved->result.proof, error)));
}

static bool vacate(Folder *folder, const Request *request, const Storage *storage,
                   const Checkpoint *saved, bool may_return, GError **error)
{
    const ProofStore store = {storage->dir, request->p};
    if (request->task.kind->has_proof && proof_store_is_empty(store) &&
        proof_store_take_place(store, NULL))
        proof_store_lower(store, 0);
    if (!deliver(folder, storage, saved, error) ||
        !aside_test(folder, may_return ? saved : NULL, error))
        return false;
    folder_unmark_queued(storage->dir, request->p, request->task.kind);
    return true;
}

bool inputs_vacate_folder(Folder *folder, const Request *request, const Storage *storage,
                          GError **error)
{
    g_autoptr(Checkpoint) saved = folder_peek(storage->dir, request->p, request->task.kind, true);
    return vacate(folder, request, storage, saved, false, error);
}

static bool fail_for_factors(uint32_t p, GError **error)
{
    return fail(
        error, LLCL_ERROR_USAGE,
        "the imported test is of a cofactor of M%u, and its save does not name the factors; "
        "`llcl add 'PRP=1,2,%u,-1,\"FACTOR,...\"'` and `llcl run` go on with it, and "
        "--fresh tests M%u itself",
        p, p, p);
}

bool inputs_prepare_folder(Folder *folder, const Request *request, const Storage *storage,
                           const Checkpoint *start, NoticeFunction notice, GError **error)
{
    const Inputs inputs = {folder, request, start};
    g_autoptr(Checkpoint) saved = NULL;
    if (request->fresh)
        return inputs_vacate_folder(folder, request, storage, error);
    if (!folder_load(folder, TO_THE_END, &saved, error))
        return false;
    if (saved && inputs_lack_factors(&saved->task) && !request->is_assignment &&
        request->last_iteration >= checkpoint_total(saved))
        return fail_for_factors(request->p, error);
    if (saved && is_jobs_own(saved, &inputs))
        return true;
    if (saved && !vacate(folder, request, storage, saved, !saved->result_line, error))
        return false;
    if (saved && !saved->result_line)
        notify(notice,
               "%s was at iteration %u with another assignment, start value, residue type or "
               "other factors; that work is set aside until its own job runs again",
               folder->path, checkpoint_reach(saved));
    return aside_bring_back(folder, is_jobs_own, &inputs, error);
}
