#include "driver/prover.h"

#include "driver/proof.h"
#include "math/proof_layout.h"

#include <math.h>
#include <string.h>

/* Below this power, checking a proof costs too much of a whole test for PrimeNet to want it. */
#define LEAST_USEFUL_POWER 5

/* A one-off test of a smaller exponent makes no proof unless asked. */
#define LEAST_UNASKED_EXPONENT 10000000

/* At building the proof: in one process, and processes. */
#define TRIES 3

static ProofStore store_of(const TestOptions *options)
{
    return (ProofStore){options->dir, options->p};
}

static unsigned least_power(const TestOptions *options)
{
    const bool is_asked =
        options->proof_power != TEST_AUTO_POWER || proof_store_is_asked(store_of(options));
    return is_asked ? 1 : LEAST_USEFUL_POWER;
}

/* Balances building, which grows with the power, against verifying, which shrinks. */
static unsigned best_power(uint32_t p)
{
    return (unsigned)CLAMP(10 + floor(log2(p / 60e6) / 2), 0, PROOF_MAX_POWER);
}

static unsigned reserve(const TestOptions *options, const Checkpoint *from)
{
    const uint32_t p = options->p;
    const bool is_auto = options->proof_power == TEST_AUTO_POWER;
    const unsigned wanted = proof_limit_power(p, is_auto ? best_power(p) : options->proof_power, 0);
    if (wanted < least_power(options) ||
        (is_auto && !options->is_assignment && p < LEAST_UNASKED_EXPONENT))
        return 0;
    const unsigned possible = proof_limit_power(p, wanted, checkpoint_reach(from));
    const unsigned power = proof_store_reserve(
        store_of(options), least_power(options), possible,
        (ProofBudget){options->proof_bytes, MAX(options->workers, 1U), options->keep});
    if (power < wanted)
        test_notice(options, "%s: %s",
                    power ? "the proof's power is lowered" : "there will be no proof",
                    power < possible && possible >= least_power(options)
                        ? "the disk or the proof-disk setting has too little room"
                        : "the residues of the iterations so far were not kept");
    return power;
}

unsigned prover_plan(const TestOptions *options, const Checkpoint *from, const Plan *plan)
{
    if (from->task.kind != TEST_PRP)
        return 0;
    const unsigned reserved = proof_store_power(store_of(options));
    unsigned power = reserved ? MIN(reserved, options->proof_power) : reserve(options, from);
    g_autoptr(GError) failure = NULL;
    if (power && !plan_check_memory(plan, PROOF_LEAST_REGISTERS, &failure)) {
        test_notice(options, "there will be no proof: with one, %s", failure->message);
        power = 0;
    }
    proof_store_lower(store_of(options), power);
    if (power && options->proof_power != TEST_AUTO_POWER)
        proof_store_mark_asked(store_of(options));
    g_autofree char *size = g_format_size(proof_store_need(options->p, power));
    if (power)
        test_notice(options, "a proof of power %u needs %s of disk until the test ends", power,
                    size);
    return power;
}

static unsigned lower(const TestOptions *options, unsigned power, const char *reason)
{
    power = power > least_power(options) ? power - 1 : 0;
    proof_store_lower(store_of(options), power);
    if (power)
        test_notice(options, "%s; lowering the proof's power to %u", reason, power);
    else
        test_notice(options, "%s; there will be no proof", reason);
    return power;
}

static bool try_to_keep(const TestOptions *options, unsigned power, const Checkpoint *state,
                        GError **error)
{
    return proof_next_point(state->p, power, state->iteration) != state->iteration ||
           proof_store_put_point(store_of(options), state, error);
}

/* A residue that is still missing after this shows when the proof is built. */
unsigned prover_keep(const TestOptions *options, unsigned power, const Checkpoint *state)
{
    g_autoptr(GError) failure = NULL;
    if (try_to_keep(options, power, state, NULL) || try_to_keep(options, power, state, &failure))
        return power;
    power = lower(options, power, failure->message);
    try_to_keep(options, power, state, NULL);
    return power;
}

unsigned prover_recheck(const TestOptions *options, unsigned power)
{
    if (!power || proof_store_power(store_of(options)))
        return power;
    test_notice(options, "the residues so far are gone; there will be no proof");
    return 0;
}

unsigned prover_make_room(const TestOptions *options, unsigned power)
{
    while (power && proof_store_is_crowding(store_of(options)))
        power = lower(options, power, "the disk is full");
    return power;
}

/* A proof on its way to the disk, where it counts for nothing until a result names it. */
typedef struct {
    ProofStore store;
    const Proof *proof;
    ProofRecord *record;
} Delivery;

/* Returns a GError, or NULL. */
static void *store_proof(void *data)
{
    Delivery *delivery = data;
    const Proof *proof = delivery->proof;
    size_t size;
    const char *residues = g_bytes_get_data(proof->residues, &size);
    g_autofree char *header = proof_format_header(proof);
    g_autoptr(GBytes) bytes =
        g_string_free_to_bytes(g_string_append_len(g_string_new(header), residues, (gssize)size));
    g_autofree char *md5 = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
    g_strlcpy(delivery->record->md5, md5, sizeof delivery->record->md5);
    delivery->record->power = proof->power;
    GError *failure = NULL;
    proof_store_put_proof(delivery->store, proof->power, bytes, &failure);
    return failure;
}

static bool verify_and_store(ProofRecord *record, const TestOptions *options, const Proof *proof,
                             Calculator *calculator, GError **error)
{
    test_notice(options, "verifying the proof");
    Delivery delivery = {store_of(options), proof, record};
    GThread *thread = g_thread_new("proof file", store_proof, &delivery);
    const bool is_valid = proof_verify_own(proof, calculator, error);
    g_autoptr(GError) failure = g_thread_join(thread);
    if (is_valid && failure)
        g_propagate_error(error, g_error_copy(failure));
    return is_valid && !failure;
}

static bool try_to_finish(ProofRecord *record, const TestOptions *options, const Plan *plan,
                          const Checkpoint *final, Calculator *calculator, bool is_first,
                          GError **error)
{
    const unsigned planned = proof_store_power(store_of(options));
    /* More registers than the test has had only save time, and the device may turn them down. */
    unsigned n_registers = proof_useful_registers(is_first ? planned : 0);
    while (n_registers > PROOF_LEAST_REGISTERS && !plan_check_memory(plan, n_registers, NULL))
        n_registers--;
    g_auto(Proof) proof = {final->p, final->task.factors, planned, 1, NULL};
    if (!calculator->engine)
        calculator->engine = engine_new(plan, 0, options->hardware.cache_dir, error);
    if (!calculator->engine || !engine_reserve(calculator->engine, n_registers, error) ||
        !proof_build(&proof, calculator, n_registers, store_of(options), final,
                     options->observer.notice, error))
        return false;
    if (proof.power == 0)
        return fail(error, LLCL_ERROR_DAMAGED, "too few of its residues are sound");
    if (proof.power < MIN(planned, least_power(options)))
        return fail(error, LLCL_ERROR_DAMAGED, "a power below %d costs too much to verify",
                    LEAST_USEFUL_POWER);
    return verify_and_store(record, options, &proof, calculator, error);
}

bool prover_may_retry(const TestOptions *options)
{
    return proof_store_note_failure(store_of(options)) < TRIES;
}

bool prover_finish(ProofRecord *record, const TestOptions *options, const Plan *plan,
                   const Checkpoint *final, Calculator *calculator, GError **error)
{
    test_notice(options, "building the proof of M%u", final->p);
    for (unsigned tries = 1;; tries++) {
        g_autoptr(GError) failure = NULL;
        if (try_to_finish(record, options, plan, final, calculator, tries == 1, &failure))
            return true;
        *record = (ProofRecord){0};
        g_clear_pointer(&calculator->engine, engine_free);
        const bool is_lost =
            error_is(failure, LLCL_ERROR_DEVICE) || error_is(failure, LLCL_ERROR_MEMORY);
        if (error_is(failure, LLCL_ERROR_STOPPED) ||
            (is_lost && tries == TRIES && prover_may_retry(options))) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        const bool gives_up = tries == TRIES || error_is(failure, LLCL_ERROR_DAMAGED);
        test_notice(options, "the proof failed: %s; %s", failure->message,
                    gives_up ? "the result stands without it" : "going back to build it again");
        if (gives_up)
            return true;
        for (unsigned level = 0; error_is(failure, LLCL_ERROR_MISMATCH) && level < PROOF_MAX_POWER;
             level++)
            proof_store_put_middle(store_of(options), level, NULL);
    }
}
