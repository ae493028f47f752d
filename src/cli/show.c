#include "cli/show.h"

#include "base/amount.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "engine/lengths.h"
#include "store/proof_store.h"

#include <inttypes.h>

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

static void show_start(const Checkpoint *from, const Plan *plan, void *data G_GNUC_UNUSED)
{
    g_autofree char *description = plan_describe(plan);
    g_autofree char *number = task_name_number(from->p, from->task.factors);
    const char *kind = from->task.kind->label;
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
    g_autofree char *number = task_name_number(progress->p, progress->task->factors);
    output_line(output_progress_object("progress", progress),
                "%s%s Iteration %u / %u, 0x%016" PRIx64 "%s", number, progress->task->kind->label,
                progress->iteration, total, progress->residue.res64, details->str);
}

const Observer show_observer = {.notice = output_notice,
                                .should_stop = signals_want_stop,
                                .is_waiting = output_is_waiting,
                                .started = show_start,
                                .progress = output_bar};

void show_result(const Checkpoint *final, const char *dir)
{
    if (final->reported && final->result.proof.power) {
        g_autofree char *path =
            proof_store_published_path((ProofStore){dir, final->p}, final->result.proof);
        output_line(NULL, "The proof is verified, and went to %s.", path);
    }
    const Summary summary = final->task.kind->summarise(final);
    output_line(summary.object, "%s", summary.text);
    g_free(summary.text);
}
