#include "driver/finish.h"

#include "driver/prp.h"
#include "store/lock.h"
#include "store/proof_store.h"
#include "store/result.h"

/* How often a write that the run cannot do without is tried, PAUSE_US apart. */
#define TRIES 3
#define PAUSE_US (G_USEC_PER_SEC / 4)

static void add_result(Checkpoint *final, const Checkpoint *tail, Verdict *verdict,
                       const ProofRecord *proof, const TestOptions *options)
{
    Finding finding = {mpz_sgn(final->residue) == 0,
                       final->residue,
                       proof->power,
                       proof->md5,
                       options->user,
                       options->computer};
    g_auto(Number) residue;
    mpz_init(residue);
    /* With an even p, 3 divides M. */
    if (final->task.kind == TEST_PRP && final->p % 2) {
        prp_result_residue(residue, final, tail);
        finding.residue = residue;
        finding.is_prime = verdict_is_probable_prime(verdict, final->residue);
    }
    if (options->update_aid)
        options->update_aid(&final->task, final->p);
    final->jacobi_passed = final->task.kind == TEST_LL;
    final->result = result_format(final, &finding);
}

static bool fail_with_result_safe(const Keeper *keeper, const GError *failure, GError **error)
{
    return fail(error, LLCL_ERROR_FILE,
                "%s; the result is safe in %s, and the same command will record it",
                failure->message, folder_path(keeper->folder));
}

static bool save_final(Keeper *keeper, Checkpoint *final, GError **error)
{
    return keeper_renew_folder(keeper, error) &&
           (!keeper->options->is_assignment || folder_mark_queued(keeper->folder, error)) &&
           keeper_write(keeper, final, keeper->options->keep, error);
}

/* The line should be in a checkpoint before it is appended, since one made anew would differ in its
 * time. Failing that it goes straight to the results file. Until either works the result exists
 * only here, so this holds on to it until told to stop. */
static bool store_result(Keeper *keeper, Checkpoint *final, GError **error)
{
    const TestOptions *options = keeper->options;
    for (unsigned tries = 1;; tries++) {
        g_autoptr(GError) failure = NULL;
        if (save_final(keeper, final, &failure))
            return true;
        if (tries >= TRIES && options->last_iteration == TEST_TO_THE_END &&
            result_append(options->results_path, final->result, NULL)) {
            test_notice(options, "warning: %s; the result is in %s only", failure->message,
                        options->results_path);
            return true;
        }
        if (options->should_stop())
            return fail(error, LLCL_ERROR_FILE, "%s; the result is %s", failure->message,
                        final->result);
        if (tries == TRIES)
            test_notice(options, "warning: %s; llcl keeps trying to record %s", failure->message,
                        final->result);
        g_usleep(PAUSE_US);
    }
}

static bool append_result(Keeper *keeper, const Checkpoint *final, GError **error)
{
    const TestOptions *options = keeper->options;
    for (unsigned tries = 0, waits = 0;;) {
        g_autoptr(GError) failure = NULL;
        if (result_append(options->results_path, final->result, &failure))
            return true;
        const bool is_busy = error_is(failure, LLCL_ERROR_BUSY);
        if ((!is_busy && ++tries == TRIES) || options->should_stop())
            return fail_with_result_safe(keeper, failure, error);
        if (is_busy && ++waits == LOCK_QUIET_TRIES)
            test_notice(options, "waiting to record the result: %s", failure->message);
        g_usleep(is_busy ? LOCK_PAUSE_US : PAUSE_US);
    }
}

/* PrimeNet refuses a proof that comes before its result. With no final checkpoint, a failure here
 * would only have the job done and reported a second time. */
static bool close_test(Keeper *keeper, const Checkpoint *final, GError **error)
{
    const bool has_checkpoint = keeper->saved && keeper->saved->result;
    g_autoptr(Checkpoint) reported = checkpoint_copy(final);
    reported->reported = true;
    const ProofStore store = {keeper->options->dir, final->p};
    keeper->proof_power = 0;
    for (unsigned tries = 1;; tries++) {
        g_autoptr(GError) failure = NULL;
        if ((final->task.kind != TEST_PRP || proof_store_publish(store, final->result, &failure)) &&
            keeper_write(keeper, reported, result_is_prime(final->result) ? UINT_MAX : 1, &failure))
            return true;
        if (tries == TRIES && has_checkpoint)
            g_propagate_error(error, g_steal_pointer(&failure));
        else if (tries == TRIES)
            test_notice(keeper->options, "warning: %s", failure->message);
        if (tries == TRIES)
            return false;
        g_usleep(PAUSE_US);
    }
}

Checkpoint *finish_test(Keeper *keeper, const Checkpoint *final, Checkpoint *tail, Verdict *verdict,
                        ProofRecord proof, GError **error)
{
    const TestOptions *options = keeper->options;
    Checkpoint *record = checkpoint_copy(final);
    if (!record->result)
        add_result(record, tail, verdict, &proof, options);
    if (!keeper_writes(keeper) || record->reported)
        return record;

    /* Others will want to redo the end of a prime. */
    if (tail && result_is_prime(record->result))
        keeper_save(keeper, tail);
    history_append(options->dir, (Residue[]){residue_of(record)}, 1);
    if (store_result(keeper, record, error) && options->last_iteration == TEST_TO_THE_END &&
        append_result(keeper, record, error) && close_test(keeper, record, error))
        checkpoint_assign(&record, keeper->saved);
    return record;
}
