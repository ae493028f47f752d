/* llcl EXPONENT */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/exponent.h"
#include "cli/hardware.h"
#include "cli/output.h"
#include "cli/restart.h"
#include "cli/signals.h"
#include "driver/ll.h"
#include "engine/lengths.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Factors up to 2^this - 1 are written out. */
#define MAX_WRITTEN_FACTOR 127

/* 2^a - 1 divides 2^(a b) - 1. */
static void answer_composite_exponent(uint32_t p, uint32_t divisor)
{
    g_auto(Number) factor;
    mpz_init(factor);
    mersenne_modulus(factor, divisor);
    g_autofree char *digits = mpz_get_str(NULL, 10, factor);
    const bool is_short = divisor <= MAX_WRITTEN_FACTOR;
    output_line(json_pack("{ss sI sb ss}", "type", "result", "exponent", (json_int_t)p, "prime",
                          false, "factor", digits),
                "M%u is not prime: %u divides its exponent, so it has the factor 2^%u-1%s%s.", p,
                divisor, divisor, is_short ? " = " : "", is_short ? digits : "");
}

static void show_start(const Checkpoint *from, const Plan *plan)
{
    g_autofree char *description = plan_describe(plan);
    if (from->iteration)
        output_noticef("resuming M%u from iteration %u: %s", from->p, from->iteration, description);
    else
        output_noticef("starting M%u with shift %u: %s", from->p, from->shift, description);
}

static void show_report(const Progress *progress)
{
    const uint32_t total = ll_iterations(progress->p);
    g_autoptr(GString) details = g_string_new(NULL);
    if (progress->plan && progress->plan->length) {
        g_autofree char *length = length_format(progress->plan->length);
        g_string_append_printf(details, ", n = %s, round-off %.4f", length, progress->roundoff);
    }
    if (progress->plan) {
        g_autofree char *left = text_format_duration(
            (int64_t)((total - progress->iteration) * progress->us_per_iteration));
        g_string_append_printf(details, ", %.2f us/iter, %s left", progress->us_per_iteration,
                               left);
    }
    output_line(output_progress_object("progress", progress),
                "M%u Iteration %u / %u, 0x%016" PRIx64 "%s", progress->p, progress->iteration,
                total, progress->res64, details->str);
}

static void announce_prime(uint32_t p)
{
    const uint32_t digits = (uint32_t)(p * log10l(2)) + 1;
    g_autofree char *text = g_strdup_printf("*** M%u is prime! It has %u digit%s. ***", p, digits,
                                            digits > 1 ? "s" : "");
    g_autofree char *rule = g_strnfill(strlen(text), '*');
    output_line(NULL, "%s\n%s\n%s", rule, text, rule);
}

static void show_verdict(const Checkpoint *final)
{
    const bool is_prime = mpz_sgn(final->residue) == 0;
    g_autofree char *res64 = g_strdup_printf("%016" PRIx64, mersenne_res64(final->residue));
    g_autofree char *status = is_prime ? g_strdup("P") : g_strconcat("C, 0x", res64, NULL);
    /* CUDALucas's line has whole numbers only. */
    g_autofree char *length =
        final->length % 1024 ? g_strdup_printf("%u", final->length) : length_format(final->length);
    if (is_prime)
        announce_prime(final->p);
    else
        output_line(NULL, "M%u is not prime.", final->p);
    output_line(json_pack("{ss sI sb ss sI sI}", "type", "result", "exponent",
                          (json_int_t) final->p, "prime", is_prime, "res64", res64, "shift-count",
                          (json_int_t) final->shift, "fft-length", (json_int_t) final->length),
                "M( %u )%s, offset = %u, n = %s, llcl v" LLCL_VERSION, final->p, status,
                final->shift, length);
}

static int run_test(const TestOptions *options, GError **error)
{
    signals_defer();
    g_auto(TestOutcome) outcome = test_run(options);
    output_end_bar();
    if (outcome.device_lost && outcome.state && !signals_received())
        restart_process(outcome.state->iteration, outcome.error->message);

    if (outcome.end == TEST_FINISHED)
        show_verdict(outcome.state);
    else if (outcome.end == TEST_STOPPED && !outcome.error)
        output_noticef("stopped M%u at iteration %u; the same command goes on from there",
                       options->p, outcome.state->iteration);
    const int status =
        outcome.end == TEST_STOPPED ? STATUS_SIGNAL + signals_received() : STATUS_DONE;
    return finish_outcome(&outcome, status, error);
}

int test_command(Settings *settings, char **operands, GError **error)
{
    TestOptions *options = &settings->test;
    if (*operands && !exponent_parse(*operands, &options->p, error))
        return STATUS_USAGE;
    if (g_strv_length(operands) != 1)
        return fail(error, LLCL_ERROR_USAGE,
                    "give one exponent, as in `llcl M1398269`; see `llcl --help`");
    if (least_factor(options->p) != options->p) {
        answer_composite_exponent(options->p, least_factor(options->p));
        return STATUS_DONE;
    }
    if (!hardware_choose_for(settings, options->p, error))
        return STATUS_DEVICE;

    options->fresh &= !restart_has_happened();
    options->observer = (Observer){output_notice, show_start, output_bar, show_report};
    options->should_stop = signals_want_stop;
    return run_test(options, error);
}
