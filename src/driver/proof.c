#include "driver/proof.h"

#include "driver/prp.h"
#include "math/proof_layout.h"

/* Building keeps a stack of registers from STACK up. Verifying keeps its claim, that START squared
 * so many times is END. */
enum { SPARE, STACK };
enum { START = 1, END, MIDDLE, N_VERIFYING };

unsigned proof_registers(unsigned power)
{
    return MAX(STACK + power, N_VERIFYING);
}

/* A point on its way from the disk. */
typedef struct {
    ProofStore store;
    uint32_t iteration;
    GThread *thread;
    GError *failure;
} Fetch;

static void *run_fetch(void *data)
{
    Fetch *fetch = data;
    return proof_store_get_point(fetch->store, fetch->iteration, &fetch->failure);
}

static void start_fetch(Fetch *fetch, unsigned level, uint32_t leaf)
{
    fetch->iteration = proof_point(fetch->store.p, level + 1, 2 * leaf + 1);
    fetch->thread = g_thread_new("proof point", run_fetch, fetch);
}

static Checkpoint *finish_fetch(Fetch *fetch, GError **error)
{
    Checkpoint *point = fetch->thread ? g_thread_join(g_steal_pointer(&fetch->thread)) : NULL;
    if (fetch->failure)
        g_propagate_error(error, g_steal_pointer(&fetch->failure));
    return point;
}

static void fetch_clear(Fetch *fetch)
{
    g_autoptr(Checkpoint) unused = finish_fetch(fetch, NULL);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fetch, fetch_clear)

/* A middle is a binary tree over its level's points, in which a node at depth j is its left child
 * to the power challenges[j], times its right child. Leaves are folded as they arrive. */
static bool build_middle(mpz_ptr middle, Calculator *calculator, ProofStore store, unsigned level,
                         const uint64_t *challenges, GError **error)
{
    unsigned top = STACK;
    g_auto(Fetch) fetch = {.store = store};
    start_fetch(&fetch, level, 0);
    for (uint32_t leaf = 0; leaf < 1U << level; leaf++) {
        g_autoptr(Checkpoint) point = finish_fetch(&fetch, error);
        if (point && leaf + 1 < 1U << level)
            start_fetch(&fetch, level, leaf + 1);
        if (!point || !engine_write(calculator->engine, top++, point->residue, 0, error))
            return false;
        for (unsigned height = 0; leaf >> height & 1; height++, top--)
            if (!powers_raise_multiply(calculator, top - 2, challenges[level - 1 - height], top - 1,
                                       SPARE, error))
                return false;
    }
    return engine_read(calculator->engine, STACK, middle, error);
}

static bool is_bad_file(const GError *error)
{
    return error_is(error, LLCL_ERROR_DAMAGED) || error_is(error, LLCL_ERROR_FILE) ||
           error_is(error, LLCL_ERROR_USAGE);
}

bool proof_build(Proof *proof, Calculator *calculator, ProofStore store, const Checkpoint *final,
                 NoticeFunction notice, GError **error)
{
    const uint32_t p = proof->p;
    g_autoptr(GByteArray) residues = g_byte_array_new();
    g_auto(Number) middle;
    mpz_init(middle);
    mersenne_export(residues, final->residue, p);
    ProofHash hash = proof_hash(NULL, final->residue, p);
    uint64_t challenges[PROOF_MAX_POWER] = {0};
    for (unsigned level = 0; level < proof->power; level++) {
        g_autoptr(GError) failure = NULL;
        if (!proof_store_get_middle(store, level, middle) &&
            build_middle(middle, calculator, store, level, challenges, &failure))
            proof_store_put_middle(store, level, middle);
        if (failure && is_bad_file(failure)) {
            notify(notice, "%s; the proof cannot have a power above %u", failure->message, level);
            proof->power = level;
            break;
        }
        if (failure) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        mersenne_export(residues, middle, p);
        hash = proof_hash(&hash, middle, p);
        challenges[level] = proof_challenge(&hash);
    }
    proof->residues = g_byte_array_free_to_bytes(g_steal_pointer(&residues));
    return true;
}

/* With the challenge c: END = middle^c END, which is squared first if the span is odd, and
 * START = START^c middle. */
static bool halve_claim(Calculator *calculator, mpz_srcptr middle, uint64_t challenge,
                        uint32_t span, GError **error)
{
    Engine *engine = calculator->engine;
    return engine_write(engine, MIDDLE, middle, 0, error) &&
           powers_raise_multiply(calculator, START, challenge, MIDDLE, SPARE, error) &&
           powers_square(calculator, END, span % 2, error) &&
           powers_raise_multiply(calculator, MIDDLE, challenge, END, SPARE, error) &&
           engine_copy(engine, END, MIDDLE, error);
}

/* `value` is the start of the part on entry, and its end on return. */
static bool verify_part(const Proof *proof, unsigned part, Calculator *calculator, mpz_ptr value,
                        GError **error)
{
    Engine *engine = calculator->engine;
    const uint32_t squarings = proof->p / proof->parts;
    const unsigned first = part * (proof->power + 1);
    g_auto(Number) middle;
    g_auto(Number) end;
    mpz_inits(middle, end, NULL);
    if (!engine_write(engine, START, value, 0, error) ||
        !proof_residue(proof, first, value, error) || !engine_write(engine, END, value, 0, error))
        return false;
    ProofHash hash = proof_hash(NULL, value, proof->p);
    for (unsigned level = 0; level < proof->power; level++) {
        if (!proof_residue(proof, first + 1 + level, middle, error))
            return false;
        hash = proof_hash(&hash, middle, proof->p);
        if (!halve_claim(calculator, middle, proof_challenge(&hash), proof_span(squarings, level),
                         error))
            return false;
    }
    return powers_square(calculator, START, proof_span(squarings, proof->power), error) &&
           engine_read(engine, START, middle, error) && engine_read(engine, END, end, error) &&
           ((mpz_cmp(middle, end) == 0 && mpz_sgn(end) != 0) ||
            fail(error, LLCL_ERROR_MISMATCH, "its residues do not follow from each other"));
}

bool proof_verify(const Proof *proof, Calculator *calculator, mpz_ptr last, GError **error)
{
    /* The parts are equally long, and the squarings left over come before them. */
    mpz_set_ui(last, PRP_BASE);
    for (uint32_t i = 0; i < proof->p % proof->parts; i++)
        mersenne_square_add(last, 0, 0, proof->p);
    for (unsigned part = 0; part < proof->parts; part++)
        if (!verify_part(proof, part, calculator, last, error))
            return false;
    return true;
}
