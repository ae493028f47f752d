#include "cli/show.h"

#include "base/amount.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "engine/lengths.h"
#include "store/proof_store.h"
#include "store/result.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Factors up to 2^this - 1 are written out. */
#define MAX_WRITTEN_FACTOR 127

/* 2^a - 1 divides 2^(a b) - 1. */
void show_composite_exponent(uint32_t p)
{
    const uint32_t divisor = least_factor(p);
    g_auto(Number) factor;
    mpz_init(factor);
    mersenne_modulus(factor, divisor);
    g_autofree char *digits = mpz_get_str(NULL, 10, factor);
    const bool is_short = divisor <= MAX_WRITTEN_FACTOR;
    g_autofree char *number = task_name_number(p, NULL);
    output_line(json_pack("{ss ss sI sb ss}", "type", "result", "number", number, "exponent",
                          (json_int_t)p, "prime", false, "factor", digits),
                "M%u is not prime: %u divides its exponent, so it has the factor 2^%u-1%s%s.", p,
                divisor, divisor, is_short ? " = " : "", is_short ? digits : "");
}

const char *show_kind(TestKind kind)
{
    return kind == TEST_LL ? "" : kind == TEST_PRP ? " PRP" : " Cert";
}

static void show_start(const Checkpoint *from, const Plan *plan, void *data G_GNUC_UNUSED)
{
    g_autofree char *description = plan_describe(plan);
    g_autofree char *number = task_name_number(from->p, from->task.factors);
    const char *kind = show_kind(from->task.kind);
    if (checkpoint_reach(from))
        output_noticef("resuming %s%s from iteration %u: %s", number, kind, checkpoint_reach(from),
                       description);
    else
        output_noticef("starting %s%s with shift %u: %s", number, kind, from->shift, description);
}

void show_report(const Progress *progress)
{
    const uint32_t total = progress->total;
    g_autoptr(GString) details = g_string_new(NULL);
    if (progress->plan && progress->plan->length) {
        g_autofree char *length = length_format(progress->plan->length);
        g_string_append_printf(details, ", n = %s, round-off %.4f", length, progress->roundoff);
    }
    if (progress->plan) {
        g_autofree char *left = amount_format_duration(
            (int64_t)((total - progress->iteration) * progress->us_per_iteration));
        g_string_append_printf(details, ", %.2f us/iter, %s left", progress->us_per_iteration,
                               left);
    }
    g_autofree char *number = task_name_number(progress->p, progress->factors);
    output_line(output_progress_object("progress", progress),
                "%s%s Iteration %u / %u, 0x%016" PRIx64 "%s", number, show_kind(progress->kind),
                progress->iteration, total, progress->residue.res64, details->str);
}

const Observer show_observer = {.notice = output_notice,
                                .should_stop = signals_want_stop,
                                .is_waiting = output_is_waiting,
                                .started = show_start,
                                .progress = output_bar};

static void announce(const char *news)
{
    g_autofree char *rule = g_strnfill(strlen(news) + 8, '*');
    output_line(NULL, "%s\n*** %s ***\n%s", rule, news, rule);
}

static void show_in_words(const Checkpoint *final, const char *name, bool is_prime)
{
    const uint32_t digits = (uint32_t)(final->p * log10l(2)) + 1;
    g_autofree char *news = NULL;
    if (!is_prime)
        output_line(NULL, "%s is not prime.", name);
    else if (final->task.factors)
        news = g_strdup_printf("%s is a probable prime!", name);
    else if (final->task.kind == TEST_PRP)
        news = g_strdup_printf("%s is a probable prime! `llcl %s` will confirm it.", name, name);
    else
        news =
            g_strdup_printf("%s is prime! It has %u digit%s.", name, digits, digits > 1 ? "s" : "");
    if (news)
        announce(news);
}

static char *lower_field(const char *result, const char *key)
{
    g_autofree char *field = result_field(result, key);
    return g_ascii_strdown(field, -1);
}

static void show_cert(const Checkpoint *final)
{
    g_autofree char *hash = result_field(final->result, "sha3-hash");
    output_line(json_pack("{ss sI ss ss}", "type", "result", "exponent", (json_int_t) final->p,
                          "worktype", "Cert", "sha3-hash", hash),
                "M%u Cert: %u squarings give the hash %s", final->p, final->task.squarings, hash);
}

/* `prime` is about the Mersenne number, and `probable-prime` about the number that was tested. */
static json_t *verdict_object(const Checkpoint *final, const char *number, const char *res64,
                              unsigned proof_power)
{
    const Task *task = &final->task;
    const bool is_prime = result_is_prime(final->result);
    json_t *object = json_pack("{ss ss sI ss sb ss sI sI si}", "type", "result", "number", number,
                               "exponent", (json_int_t) final->p, "worktype",
                               test_names[task->kind], "prime", is_prime && !task->factors, "res64",
                               res64, "shift-count", (json_int_t) final->shift, "fft-length",
                               (json_int_t) final->length, "proof-power", proof_power);
    if (task->kind == TEST_PRP)
        json_object_update_new(object, json_pack("{sb si ss*}", "probable-prime", is_prime,
                                                 "residue-type", MAX(task->residue_type, 1U),
                                                 "known-factors", task->factors));
    return object;
}

void show_verdict(const Checkpoint *final, const char *dir)
{
    const Task *task = &final->task;
    if (task->kind == TEST_CERT) {
        show_cert(final);
        return;
    }
    const bool is_prime = result_is_prime(final->result);
    const ProofRecord proof = final->reported ? result_proof(final->result) : (ProofRecord){0};
    g_autofree char *number = task_name_number(final->p, task->factors);
    g_autofree char *res64 = lower_field(final->result, "res64");
    g_autofree char *status = is_prime ? g_strdup("P") : g_strconcat("C, 0x", res64, NULL);
    /* CUDALucas's line has whole numbers only. */
    g_autofree char *length =
        final->length % 1024 ? g_strdup_printf("%u", final->length) : length_format(final->length);
    g_autofree char *type =
        task->residue_type ? g_strdup_printf(", type %u", task->residue_type) : g_strdup("");
    if (proof.power) {
        g_autofree char *path = proof_store_published_path((ProofStore){dir, final->p}, proof);
        output_line(NULL, "The proof is verified, and went to %s.", path);
    }
    show_in_words(final, number, is_prime);
    output_line(verdict_object(final, number, res64, proof.power),
                "M( %u )%s%s%s, offset = %u, n = %s, llcl v" LLCL_VERSION "%s%s", final->p,
                task->factors ? strchr(number, '/') : "", task->factors ? " " : "", status,
                final->shift, length, task->kind == TEST_PRP ? ", PRP-3" : "", type);
}
