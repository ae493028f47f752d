#include "proof/proof.h"

#include "base/background.h"
#include "math/proof_layout.h"

/* Building keeps a stack of registers from STACK up. Verifying keeps its claim, that START squared
 * so many times is END. */
enum { SPARE, STACK };
enum { START = 1, END, MIDDLE, N_VERIFYING };

G_STATIC_ASSERT(N_VERIFYING == PROOF_LEAST_REGISTERS);

unsigned proof_useful_registers(unsigned power)
{
    return MAX(STACK + power, N_VERIFYING);
}

/* Its top is in the registers from STACK up, and what they have no room for is on the host. */
typedef struct {
    Engine *engine;
    unsigned room;          /* In registers. */
    unsigned size, spilled; /* In values: all, and those on the host. */
    mpz_t host[PROOF_MAX_POWER];
} Stack;

static void stack_init(Stack *stack, Engine *engine, unsigned n_registers)
{
    *stack = (Stack){.engine = engine, .room = n_registers - STACK};
    for (size_t i = 0; i < G_N_ELEMENTS(stack->host); i++)
        mpz_init(stack->host[i]);
}

static void stack_clear(Stack *stack)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stack->host); i++)
        mpz_clear(stack->host[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stack, stack_clear)

static unsigned register_of(const Stack *stack, unsigned index)
{
    return STACK + index % stack->room;
}

static bool stack_push(Stack *stack, mpz_srcptr value, GError **error)
{
    const unsigned reg = register_of(stack, stack->size++);
    return (stack->size - stack->spilled <= stack->room ||
            engine_read(stack->engine, reg, stack->host[stack->spilled++], error)) &&
           engine_write(stack->engine, reg, value, 0, error);
}

/* The two values on top become the lower to the power `challenge`, times the upper. */
static bool stack_fold(Stack *stack, BatchedEngine *batched, uint64_t challenge, GError **error)
{
    const unsigned upper = --stack->size, reg = register_of(stack, upper - 1);
    return (stack->spilled < upper ||
            engine_write(stack->engine, reg, stack->host[--stack->spilled], 0, error)) &&
           powers_raise_multiply(batched, reg, challenge, register_of(stack, upper), SPARE, error);
}

/* A point on its way from the disk. */
typedef struct {
    ProofStore
        store; /* Its folder is interned, as a fetch that is dropped may outlast its owner. */
    uint32_t iteration;
    Checkpoint *point;
    GError *failure;
} Fetch;

static void free_fetch(void *data)
{
    Fetch *fetch = data;
    checkpoint_assign(&fetch->point, NULL);
    g_clear_error(&fetch->failure);
    g_free(fetch);
}

static void run_fetch(Background *background)
{
    Fetch *fetch = background_data(background);
    fetch->point = proof_store_get_point(fetch->store, fetch->iteration, &fetch->failure);
}

static Background *start_fetch(ProofStore store, unsigned level, uint32_t leaf)
{
    Fetch *fetch = g_new(Fetch, 1);
    *fetch = (Fetch){{g_intern_string(store.dir), store.p},
                     .iteration = proof_point(store.p, level + 1, 2 * leaf + 1)};
    return background_start("proof point", run_fetch, fetch, free_fetch);
}

/* Drops the fetch. */
static Checkpoint *finish_fetch(Background *started, GError **error)
{
    g_autoptr(Background) background = started;
    Fetch *fetch = background_wait(background);
    error_pass_on(error, &fetch->failure);
    return g_steal_pointer(&fetch->point);
}

/* A middle is a binary tree over its level's points, in which a node at depth j is its left child
 * to the power challenges[j], times its right child. Leaves are folded as they arrive. */
static bool build_middle(mpz_ptr middle, BatchedEngine *batched, unsigned n_registers,
                         ProofStore store, unsigned level, const uint64_t *challenges,
                         GError **error)
{
    g_auto(Stack) stack;
    stack_init(&stack, batched->engine, n_registers);
    g_autoptr(Background) fetch = start_fetch(store, level, 0);
    for (uint32_t leaf = 0; leaf < 1U << level; leaf++) {
        g_autoptr(Checkpoint) point = finish_fetch(g_steal_pointer(&fetch), error);
        if (point && leaf + 1 < 1U << level)
            fetch = start_fetch(store, level, leaf + 1);
        if (!point || !stack_push(&stack, point->residue, error))
            return false;
        for (unsigned height = 0; leaf >> height & 1; height++)
            if (!stack_fold(&stack, batched, challenges[level - 1 - height], error))
                return false;
    }
    return engine_read(batched->engine, STACK, middle, error);
}

static bool is_bad_file(const GError *error)
{
    return error_is(error, LLCL_ERROR_DAMAGED) || error_is(error, LLCL_ERROR_FILE) ||
           error_is(error, LLCL_ERROR_USAGE);
}

bool proof_build(Proof *proof, BatchedEngine *batched, unsigned n_registers, ProofStore store,
                 const Checkpoint *final, NoticeFunction notice, GError **error)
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
            build_middle(middle, batched, n_registers, store, level, challenges, &failure))
            proof_store_put_middle(store, level, middle);
        if (failure && is_bad_file(failure)) {
            notify(notice, TROUBLE "%s; the proof cannot have a power above %u", failure->message,
                   level);
            proof->power = level;
            break;
        }
        if (failure)
            return error_pass_on(error, &failure);
        mersenne_export(residues, middle, p);
        hash = proof_hash(&hash, middle, p);
        challenges[level] = proof_challenge(&hash);
    }
    proof->residues = g_byte_array_free_to_bytes(g_steal_pointer(&residues));
    return true;
}

/* With the challenge c: END = middle^c END, which is squared first if the span is odd, and
 * START = START^c middle. */
static bool halve_claim(BatchedEngine *batched, mpz_srcptr middle, uint64_t challenge,
                        uint32_t span, GError **error)
{
    Engine *engine = batched->engine;
    return engine_write(engine, MIDDLE, middle, 0, error) &&
           powers_raise_multiply(batched, START, challenge, MIDDLE, SPARE, error) &&
           powers_square(batched, END, span % 2, error) &&
           powers_raise_multiply(batched, MIDDLE, challenge, END, SPARE, error) &&
           engine_copy(engine, END, MIDDLE, error);
}

/* `value` is the start of the part on entry, and its end on return. `end` is set to both sides of
 * the last claim. */
static bool verify_part(const Proof *proof, unsigned part, BatchedEngine *batched, mpz_ptr value,
                        mpz_ptr end, GError **error)
{
    Engine *engine = batched->engine;
    const uint32_t squarings = proof->p / proof->parts;
    const unsigned first = part * (proof->power + 1);
    g_auto(Number) middle;
    mpz_init(middle);
    if (!engine_write(engine, START, value, 0, error) ||
        !proof_residue(proof, first, value, error) || !engine_write(engine, END, value, 0, error))
        return false;
    ProofHash hash = proof_hash(NULL, value, proof->p);
    for (unsigned level = 0; level < proof->power; level++) {
        if (!proof_residue(proof, first + 1 + level, middle, error))
            return false;
        hash = proof_hash(&hash, middle, proof->p);
        if (!halve_claim(batched, middle, proof_challenge(&hash), proof_span(squarings, level),
                         error))
            return false;
    }
    return powers_square(batched, START, proof_span(squarings, proof->power), error) &&
           engine_read(engine, START, middle, error) && engine_read(engine, END, end, error) &&
           ((mpz_cmp(middle, end) == 0 && mpz_sgn(end) != 0) ||
            fail(error, LLCL_ERROR_MISMATCH, "its residues do not follow from each other"));
}

bool proof_verify_own(const Proof *proof, BatchedEngine *batched, GError **error)
{
    g_auto(Number) value;
    g_auto(Number) end;
    mpz_init_set_ui(value, PRP_BASE);
    mpz_init(end);
    return verify_part(proof, 0, batched, value, end, error);
}

/* The claims say nothing modulo a factor of M that divides a middle, and nothing of the sign of
 * `value`. Every middle divides `end`, which is a square, as a true `value` is. */
static bool check_symbol(mpz_srcptr value, mpz_ptr end, uint32_t p, GError **error)
{
    g_auto(Number) modulus;
    mpz_init(modulus);
    mersenne_modulus(modulus, p);
    mpz_mul(end, end, value);
    mersenne_reduce(end, p);
    const int symbol = mpz_jacobi(end, modulus);
    return symbol == 1 || fail(error, LLCL_ERROR_MISMATCH,
                               symbol ? "its last residue is no square modulo M%u"
                                      : "one of its residues shares a factor with M%u",
                               p);
}

/* Modulo a small factor a false proof is quickly found. So is x(p) itself, if the factor is prime.
 */
static bool check_factors(const Proof *proof, mpz_srcptr last, GError **error)
{
    g_auto(GStrv) items = g_strsplit(proof->factors ? proof->factors : "", ",", 0);
    g_auto(Number) factor;
    g_auto(Number) power;
    g_auto(Number) value;
    mpz_inits(factor, power, value, NULL);
    for (char **item = items; *item; item++) {
        mpz_set_str(factor, *item, 10);
        if (!mpz_probab_prime_p(factor, 1))
            continue;
        mpz_sub_ui(value, factor, 1);
        mpz_set_ui(power, 2);
        mpz_powm_ui(power, power, proof->p, value);
        mpz_set_ui(value, PRP_BASE);
        mpz_powm(value, value, power, factor);
        if (!mpz_congruent_p(value, last, factor))
            return fail(error, LLCL_ERROR_MISMATCH, "its last residue is wrong modulo %s", *item);
    }
    return true;
}

bool proof_verify(const Proof *proof, BatchedEngine *batched, mpz_ptr last, GError **error)
{
    /* The parts are equally long, and the squarings left over come before them. */
    mpz_set_ui(last, PRP_BASE);
    for (uint32_t i = 0; i < proof->p % proof->parts; i++)
        mersenne_square_add(last, 0, 0, proof->p);
    g_auto(Number) end;
    mpz_init(end);
    for (unsigned part = 0; part < proof->parts; part++)
        if (!verify_part(proof, part, batched, last, end, error) ||
            !check_symbol(last, end, proof->p, error))
            return false;
    return check_factors(proof, last, error);
}
