/* llcl verify PROOF */
#include "cli/commands.h"
#include "cli/hardware.h"
#include "cli/output.h"
#include "jobs/probable_prime.h"
#include "jobs/prp.h"
#include "math/proof_layout.h"
#include "proof/proof.h"

#include <inttypes.h>

static bool verify_once(Settings *settings, const Proof *proof, mpz_ptr last, GError **error)
{
    g_autoptr(Engine) engine = hardware_open_engine(
        settings, proof->p, proof_span(proof->p, proof->power), PROOF_LEAST_REGISTERS, error);
    BatchedEngine batched = {.engine = engine,
                             .batch_size = batch_size_new(settings->run.hardware.polite)};
    return engine && proof_verify(proof, &batched, last, error);
}

/* A fault of the device can make a good proof fail, but not a bad one pass. */
static bool verify(Settings *settings, const Proof *proof, mpz_ptr last, bool *is_prime,
                   GError **error)
{
    if (proof->p > MAX_EXPONENT)
        return fail(error, LLCL_ERROR_USAGE, "its exponent is over the limit of %u", MAX_EXPONENT);
    g_autoptr(Background) prepared = probable_prime_prepare(proof->p, proof->factors);
    if (!verify_once(settings, proof, last, NULL) && !verify_once(settings, proof, last, error))
        return false;
    *is_prime = probable_prime_holds(prepared, last);
    return true;
}

static void show_proved(const Proof *proof, Checkpoint *final, bool is_prime)
{
    prp_result_residue(final->residue, final, NULL);
    g_autofree char *number = task_name_number(proof->p, proof->factors);
    g_autofree char *which =
        proof->factors ? g_strdup_printf(" That number is %s.", number) : g_strdup("");
    g_autofree char *res64 = g_strdup_printf("%016" PRIx64, mersenne_res64(final->residue));
    output_line(json_pack("{ss sb ss sI si sb ss ss*}", "type", "verify", "valid", true, "number",
                          number, "exponent", (json_int_t)proof->p, "power", proof->power,
                          "probable-prime", is_prime, "res64", res64, "known-factors",
                          proof->factors),
                "The proof is valid: M%u%s is %s, with the residue 0x%s.%s", proof->p,
                proof->factors ? " without its known factors" : "",
                is_prime ? "a probable prime" : "not prime", res64, which);
}

bool verify_command(Settings *settings, char **operands, GError **error)
{
    if (g_strv_length(operands) != 1)
        return fail(error, LLCL_ERROR_USAGE,
                    "give one proof, as in `llcl verify proof/10007-4.proof`");
    g_auto(Proof) proof = {0};
    g_autoptr(Checkpoint) final = checkpoint_new(&(Checkpoint){0});
    bool is_prime = false;
    if (proof_read(&proof, *operands, error) &&
        verify(settings, &proof, final->residue, &is_prime, error)) {
        final->p = proof.p;
        show_proved(&proof, final, is_prime);
        return true;
    }
    if (error_is(*error, LLCL_ERROR_FILE))
        return false;
    if (!error_is(*error, LLCL_ERROR_MISMATCH)) {
        g_prefix_error(error, "cannot verify %s: ", *operands);
        return false;
    }
    g_autofree char *number = proof.p ? task_name_number(proof.p, proof.factors) : NULL;
    output_line(json_pack("{ss sb ss* ss}", "type", "verify", "valid", false, "number", number,
                          "cause", (*error)->message),
                "The proof%s%s is NOT valid: %s.", number ? " for " : "", number ? number : "",
                (*error)->message);
    g_clear_error(error);
    return fail_quietly(error, LLCL_ERROR_MISMATCH);
}
