#include "proof/prover.h"

#include "base/background.h"
#include "math/proof_layout.h"
#include "proof/proof.h"

#include <math.h>

/* Below this power, checking a proof costs too much of a whole test for PrimeNet to want it. */
#define LEAST_USEFUL_POWER 5

/* A one-off test of a smaller exponent makes no proof unless asked. */
#define LEAST_UNASKED_EXPONENT 10000000

/* At building the proof: in one process, and processes. */
#define TRIES 3

static unsigned least_power(const Prover *prover)
{
    const bool is_asked = prover->asked_power != AUTO_POWER || proof_store_is_asked(prover->store);
    return is_asked ? 1 : LEAST_USEFUL_POWER;
}

/* Balances building, which grows with the power, against verifying, which shrinks. */
static unsigned best_power(uint32_t p)
{
    return (unsigned)CLAMP(10 + floor(log2(p / 60e6) / 2), 0, PROOF_MAX_POWER);
}

static unsigned reserve(const Prover *prover, const Checkpoint *from)
{
    const uint32_t p = prover->store.p;
    const bool is_auto = prover->asked_power == AUTO_POWER;
    const unsigned wanted = proof_limit_power(p, is_auto ? best_power(p) : prover->asked_power, 0);
    if (wanted < least_power(prover) ||
        (is_auto && !prover->is_assignment && p < LEAST_UNASKED_EXPONENT))
        return 0;
    const unsigned possible = proof_limit_power(p, wanted, checkpoint_reach(from));
    const unsigned power =
        proof_store_reserve(prover->store, least_power(prover), possible, prover->budget);
    if (power < wanted)
        notify(prover->notice, "%s: %s",
               power ? "the proof's power is lowered" : "there will be no proof",
               power < possible && possible >= least_power(prover)
                   ? "the disk or the proof-disk setting has too little room"
                   : "the residues of the iterations so far were not kept");
    return power;
}

void prover_plan(Prover *prover, const Checkpoint *from, const Plan *plan)
{
    const unsigned reserved = proof_store_power(prover->store);
    unsigned power = reserved ? MIN(reserved, prover->asked_power) : reserve(prover, from);
    g_autoptr(GError) failure = NULL;
    if (power && !plan_check_memory(plan, PROOF_LEAST_REGISTERS, &failure)) {
        notify(prover->notice, "there will be no proof: with one, %s", failure->message);
        power = 0;
    }
    proof_store_lower(prover->store, power);
    if (power && prover->asked_power != AUTO_POWER)
        proof_store_mark_asked(prover->store);
    g_autofree char *size = g_format_size(proof_store_need(prover->store.p, power));
    if (power)
        notify(prover->notice, "a proof of power %u needs %s of disk until the test ends", power,
               size);
    prover->power = power;
}

static void lower(Prover *prover, const char *reason)
{
    prover->power = prover->power > least_power(prover) ? prover->power - 1 : 0;
    proof_store_lower(prover->store, prover->power);
    if (prover->power)
        notify(prover->notice, TROUBLE "%s; lowering the proof's power to %u", reason,
               prover->power);
    else
        notify(prover->notice, TROUBLE "%s; there will be no proof", reason);
}

static bool try_to_keep(const Prover *prover, const Checkpoint *state, GError **error)
{
    return proof_next_point(state->p, prover->power, state->iteration) != state->iteration ||
           proof_store_put_point(prover->store, state, error);
}

/* A residue that is still missing after this shows when the proof is built. */
bool prover_keep(Prover *prover, const Checkpoint *state, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (try_to_keep(prover, state, NULL) || try_to_keep(prover, state, &failure))
        return true;
    if (!proof_store_check_place(prover->store, error))
        return false;
    lower(prover, failure->message);
    try_to_keep(prover, state, NULL);
    return true;
}

/* Reads the points that `level` adds, as far as the test has come, and keeps them if the prover has
 * a power. Returns how many there are, or -1. */
static int adopt_level(Prover *prover, const Checkpoint *from, PointSource source, unsigned level,
                       GError **error)
{
    int count = 0;
    for (uint32_t index = 1; index < 1U << level; index += 2, count++) {
        const uint32_t iteration = proof_point(from->p, level, index);
        if (iteration > from->iteration)
            break;
        g_autoptr(Checkpoint) point = checkpoint_new(
            &(Checkpoint){from->p, from->task, .iteration = iteration, .imported = iteration});
        if (!source.read(source.data, point, error) || !prover_keep(prover, point, error))
            return -1;
    }
    return count;
}

void prover_adopt(Prover *prover, const Checkpoint *from, PointSource source)
{
    const uint32_t p = from->p;
    const unsigned most = proof_limit_power(p, MIN(prover->asked_power, PROOF_MAX_POWER), 0);
    const unsigned least = MIN(least_power(prover), MAX(best_power(p), 1U));
    unsigned possible = 0;
    int points = 0;
    g_autoptr(GError) gap = NULL;
    for (int count;
         possible < most && (count = adopt_level(prover, from, source, possible + 1, &gap)) >= 0;
         possible++)
        points += count;
    /* With no residue to take, the test settles its power like any other. */
    if (most == 0 || (points == 0 && possible >= least))
        return;
    prover->power = proof_store_reserve(prover->store, least, possible, prover->budget);
    if (prover->power && (prover->power < LEAST_USEFUL_POWER || prover->asked_power != AUTO_POWER))
        proof_store_mark_asked(prover->store);
    for (unsigned level = 1; level <= prover->power; level++)
        adopt_level(prover, from, source, level, NULL);
    if (prover->power)
        notify(prover->notice, "M%u keeps its proof, with power %u", p, prover->power);
    else if (possible >= least)
        notify(prover->notice,
               "M%u will have no proof: the disk or the proof-disk setting has too little room", p);
    else
        notify(prover->notice,
               "M%u will have no proof, and so will need a second test, unless the program that "
               "began it finishes it: llcl takes only PRPLL's residues, and %s",
               p, gap ? gap->message : "there are too few");
}

void prover_recheck(Prover *prover)
{
    if (!prover->power || proof_store_power(prover->store))
        return;
    notify(prover->notice, TROUBLE "the residues so far are gone; there will be no proof");
    prover->power = 0;
}

void prover_make_room(Prover *prover)
{
    while (prover->power && proof_store_disk_is_full(prover->store))
        lower(prover, "the disk is full");
}

/* A proof on its way to the disk, where it counts for nothing until a result names it. */
typedef struct {
    ProofStore store;
    const Proof *proof;
    ProofRecord *record;
    GError **error;
} Delivery;

static void store_proof(Background *background)
{
    Delivery *delivery = background_data(background);
    const Proof *proof = delivery->proof;
    size_t size;
    const char *residues = g_bytes_get_data(proof->residues, &size);
    g_autofree char *header = proof_format_header(proof);
    g_autoptr(GBytes) bytes =
        g_string_free_to_bytes(g_string_append_len(g_string_new(header), residues, (gssize)size));
    g_autofree char *md5 = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
    g_strlcpy(delivery->record->md5, md5, sizeof delivery->record->md5);
    delivery->record->power = proof->power;
    proof_store_put_proof(delivery->store, proof->power, bytes, delivery->error);
}

static bool verify_and_store(const Prover *prover, ProofRecord *record, const Proof *proof,
                             BatchedEngine *batched, GError **error)
{
    notify(prover->notice, "verifying the proof");
    g_autoptr(GError) failure = NULL;
    Delivery delivery = {prover->store, proof, record, &failure};
    g_autoptr(Background) writing = background_start("proof file", store_proof, &delivery, NULL);
    const bool is_valid = proof_verify_own(proof, batched, error);
    background_wait(writing);
    return is_valid && error_pass_on(error, &failure);
}

static bool try_to_finish(const Prover *prover, ProofRecord *record, const Plan *plan,
                          const char *cache_dir, const Checkpoint *final, BatchedEngine *batched,
                          bool is_first, GError **error)
{
    const unsigned planned = proof_store_power(prover->store);
    /* More registers than the test has had only save time, and the device may turn them down. */
    unsigned n_registers = proof_useful_registers(is_first ? planned : 0);
    while (n_registers > PROOF_LEAST_REGISTERS && !plan_check_memory(plan, n_registers, NULL))
        n_registers--;
    g_auto(Proof) proof = {final->p, final->task.factors, planned, 1, NULL};
    if (!batched->engine)
        batched->engine = engine_new(plan, 0, cache_dir, error);
    if (!batched->engine || !engine_reserve(batched->engine, n_registers, error) ||
        !proof_build(&proof, batched, n_registers, prover->store, final, prover->notice, error) ||
        !proof_store_check_place(prover->store, error))
        return false;
    if (proof.power == 0)
        return fail(error, LLCL_ERROR_DAMAGED, "too few of its residues are sound");
    if (proof.power < MIN(planned, least_power(prover)))
        return fail(error, LLCL_ERROR_DAMAGED, "a power below %d costs too much to verify",
                    LEAST_USEFUL_POWER);
    return verify_and_store(prover, record, &proof, batched, error);
}

bool prover_may_retry(const Prover *prover)
{
    return proof_store_note_failure(prover->store) < TRIES;
}

bool prover_finish(const Prover *prover, ProofRecord *record, const Plan *plan,
                   const char *cache_dir, const Checkpoint *final, BatchedEngine *batched,
                   GError **error)
{
    notify(prover->notice, "building the proof of M%u", final->p);
    for (unsigned tries = 1;; tries++) {
        g_autoptr(GError) failure = NULL;
        if (try_to_finish(prover, record, plan, cache_dir, final, batched, tries == 1, &failure))
            return true;
        *record = (ProofRecord){0};
        if (!error_is(failure, LLCL_ERROR_STOPPED) &&
            !proof_store_check_place(prover->store, error))
            return false;
        g_clear_pointer(&batched->engine, engine_free);
        const bool is_lost =
            error_is(failure, LLCL_ERROR_DEVICE) || error_is(failure, LLCL_ERROR_MEMORY);
        if (error_is(failure, LLCL_ERROR_STOPPED) ||
            (is_lost && tries == TRIES && prover_may_retry(prover)))
            return error_pass_on(error, &failure);
        const bool gives_up = tries == TRIES || error_is(failure, LLCL_ERROR_DAMAGED);
        notify(prover->notice, TROUBLE "the proof failed: %s; %s", failure->message,
               gives_up ? "the result stands without it" : "going back to build it again");
        if (gives_up)
            return true;
        for (unsigned level = 0; error_is(failure, LLCL_ERROR_MISMATCH) && level < PROOF_MAX_POWER;
             level++)
            proof_store_put_middle(prover->store, level, NULL);
    }
}
