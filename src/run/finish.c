#include "run/finish.h"

#include "store/lock.h"
#include "store/proof_store.h"
#include "store/result.h"
#include "store/trim.h"
#include "store/work_file.h"

/* How often a write that the run cannot do without is tried, PAUSE_US apart. */
#define TRIES 3
#define PAUSE_US (G_USEC_PER_SEC / 4)

/* AutoPrimeNet registers a line that has no ID, and writes the ID into it. */
static void update_aid(Task *task, uint32_t p, const char *work_path)
{
    g_autoptr(WorkList) list = work_file_read(work_path, NULL);
    const Job *line = list ? work_list_find(list, &(Job){.p = p, .task = *task}) : NULL;
    if (line)
        task_set_aid(task, line->task.aid);
}

static bool fail_with_result_safe(const Saver *saver, const GError *failure, GError **error)
{
    return fail(error, LLCL_ERROR_FILE,
                "%s; the result is safe in %s, and the same command will record it",
                failure->message, saver->folder->path);
}

static bool save_final(Saver *saver, Checkpoint *final, GError **error)
{
    return saver_renew_folder(saver, error) &&
           (!saver->request->is_assignment || folder_mark_queued(saver->folder, error)) &&
           saver_write(saver, final, saver->storage->keep, error);
}

/* The line should be in a checkpoint before it is appended, since one made anew would differ in its
 * time. Failing that it goes straight to the results file. Until either works the result exists
 * only here, so this holds on to it until told to stop. */
static bool store_result(Saver *saver, const Observer *observer, Checkpoint *final, GError **error)
{
    for (unsigned tries = 1;; tries++) {
        g_autoptr(GError) failure = NULL;
        if (save_final(saver, final, &failure))
            return true;
        if (tries >= TRIES && saver->request->last_iteration == TO_THE_END &&
            result_append(saver->storage->results_path, final->result_line, NULL)) {
            notify(saver->notice, TROUBLE "warning: %s; the result is in %s only", failure->message,
                   saver->storage->results_path);
            return true;
        }
        if (observer->should_stop())
            return fail(error, LLCL_ERROR_FILE, "%s; the result is %s", failure->message,
                        final->result_line);
        if (tries == TRIES)
            notify(saver->notice, TROUBLE "warning: %s; llcl keeps trying to record %s",
                   failure->message, final->result_line);
        g_usleep(PAUSE_US);
    }
}

static bool append_result(Saver *saver, const Observer *observer, const Checkpoint *final,
                          GError **error)
{
    for (unsigned tries = 0, waits = 0;;) {
        g_autoptr(GError) failure = NULL;
        if (result_append(saver->storage->results_path, final->result_line, &failure))
            return true;
        const bool is_busy = error_is(failure, LLCL_ERROR_BUSY);
        if ((!is_busy && ++tries == TRIES) || observer->should_stop())
            return fail_with_result_safe(saver, failure, error);
        if (is_busy && ++waits == LOCK_QUIET_TRIES)
            notify(saver->notice, "waiting to record the result: %s", failure->message);
        g_usleep(is_busy ? LOCK_PAUSE_US : PAUSE_US);
    }
}

/* PrimeNet refuses a proof that comes before its result. With no final checkpoint, a failure here
 * would only have the job done and reported a second time. */
static bool close_job(Saver *saver, const Checkpoint *final, GError **error)
{
    const bool has_checkpoint = saver->saved && saver->saved->result_line;
    g_autoptr(Checkpoint) reported = checkpoint_copy(final);
    reported->reported = true;
    const bool has_proof = final->task.kind->has_proof;
    saver->prover.power = 0;
    for (unsigned tries = 1;; tries++) {
        g_autoptr(GError) failure = NULL;
        if ((!has_proof ||
             proof_store_publish(saver->prover.store, final->result.proof, &failure)) &&
            saver_write(saver, reported, final->result.is_prime ? UINT_MAX : 1, &failure)) {
            trim_list(saver->storage->dir, reported);
            return true;
        }
        if (tries == TRIES && has_checkpoint)
            return error_pass_on(error, &failure);
        if (tries == TRIES) {
            notify(saver->notice, TROUBLE "warning: %s", failure->message);
            return false;
        }
        g_usleep(PAUSE_US);
    }
}

Checkpoint *finish_job(Saver *saver, const Observer *observer, Ending ending, GError **error)
{
    Checkpoint *record = ending.final = checkpoint_copy(ending.final);
    if (!record->result_line) {
        if (saver->storage->work_path)
            update_aid(&record->task, record->p, saver->storage->work_path);
        record->jacobi_passed = record->task.kind->passes_jacobi;
        record->result_line = result_format(record, record->task.kind->conclude(ending),
                                            saver->storage->user, saver->storage->computer);
    }
    if (!saver_writes(saver) || record->reported)
        return record;

    /* Others will want to redo the end of a prime. */
    if (ending.tail && record->result.is_prime)
        saver_save(saver, ending.tail);
    history_append(saver->storage->dir, (Residue[]){residue_of(record)}, 1);
    if (store_result(saver, observer, record, error) &&
        saver->request->last_iteration == TO_THE_END &&
        append_result(saver, observer, record, error) && close_job(saver, record, error))
        checkpoint_assign(&record, saver->saved);
    return record;
}
