/* llcl selftest [--minutes N] */
#include "cli/commands.h"
#include "cli/hardware.h"
#include "cli/output.h"
#include "engine/kinds.h"
#include "engine/lengths.h"
#include "gpu/memory_test.h"
#include "planning/known.h"
#include "planning/planning.h"

/* A CPU would take minutes over the rest. */
#define CPU_TESTS 2

/* The share of a burn-in that goes to the memory test. */
#define MEMORY_SHARE 4

typedef struct {
    const Hardware *hardware;
    unsigned passed, wrong, broken;
} Tally;

static void count(Tally *tally, const char *what, const GError *failure)
{
    const bool is_broken =
        error_is(failure, LLCL_ERROR_DEVICE) || error_is(failure, LLCL_ERROR_MEMORY);
    ++*(!failure ? &tally->passed : is_broken ? &tally->broken : &tally->wrong);
    g_autofree char *reason = failure ? g_utf8_make_valid(failure->message, -1) : NULL;
    output_line(json_pack("{ss ss sb ss*}", "type", "check", "check", what, "passed", !failure,
                          "error", reason),
                "%-6s %s%s%s", failure ? "FAILED" : "ok", what, failure ? ": " : "",
                failure ? reason : "");
}

static void check_known(Tally *tally, Hardware hardware, uint32_t p, KnownResidue known)
{
    Plan plan;
    g_autoptr(GError) failure = NULL;
    if (!planning_default(&plan, p, &hardware, &failure)) {
        output_noticef("skipped: %s", failure->message);
        return;
    }
    known_check(&plan, known, hardware.cache_dir, output_notice, &failure);
    g_autofree char *length = length_format(plan.length);
    g_autofree char *what =
        g_strdup_printf("M%u to iteration %u, %s%s at %s", p, known.iteration, plan.engine->name,
                        plan.numbers.single ? " without doubles" : "", length);
    count(tally, what, failure);
}

/* Every way to compute that the settings and the device allow. */
static void check_all_ways(Tally *tally, const KnownTest *test, int64_t end_us)
{
    static const struct {
        const EngineKind *engine;
        Use fp64;
    } ways[] = {
        {&fused_engine, USE_ALWAYS}, {&fused_engine, USE_NEVER}, {&clfft_engine, USE_ALWAYS}};
    Hardware asked = *tally->hardware;
    asked.length = 0;
    const Use fp64 = asked.fp64 == USE_AUTO && !asked.device->has_fp64 ? USE_NEVER : asked.fp64;
    for (size_t i = 0; i < G_N_ELEMENTS(ways) && (!end_us || g_get_monotonic_time() < end_us);
         i++) {
        Hardware hardware = asked;
        hardware.engine = ways[i].engine;
        /* The kernels that tests use are the ones that make a card hot. */
        const bool is_thorough =
            end_us && hardware.engine == &fused_engine &&
            planning_numbers(test->p, &hardware).single == (ways[i].fp64 == USE_NEVER);
        hardware.fp64 = ways[i].fp64;
        if ((!asked.engine || asked.engine == hardware.engine) &&
            (fp64 == USE_AUTO || fp64 == hardware.fp64))
            check_known(tally, hardware, test->p, is_thorough ? test->thorough : test->quick);
    }
}

/* Goes through the known tests once; a thorough round stops early at `end_us`. */
static void run_round(Tally *tally, int64_t end_us)
{
    const unsigned n_tests = tally->hardware->device->portable.is_cpu ? CPU_TESTS : N_KNOWN_TESTS;
    for (unsigned i = 0; i < n_tests; i++)
        check_all_ways(tally, &known_tests[i], end_us);
}

static void burn_in(Tally *tally, int64_t duration_us)
{
    const int64_t end_us = g_get_monotonic_time() + duration_us;
    g_autoptr(GError) failure = NULL;
    uint64_t bytes = 0;
    gpu_test_memory(tally->hardware->device, duration_us / MEMORY_SHARE, &bytes, &failure);
    g_autofree char *what = g_strdup_printf("%u MiB of free memory", (unsigned)(bytes >> 20));
    if (bytes || failure)
        count(tally, what, failure);
    else
        output_notice("skipped the memory test: the device has no memory to spare");
    while (g_get_monotonic_time() < end_us && !tally->wrong && !tally->broken)
        run_round(tally, end_us);
}

bool selftest_command(Settings *settings, char **operands, GError **error)
{
    const Hardware *hardware = &settings->run.hardware;
    if (*operands)
        return fail(error, LLCL_ERROR_USAGE, "`llcl selftest` takes no \"%s\"", *operands);
    if (hardware->engine == &gmp_engine)
        return fail(error, LLCL_ERROR_USAGE,
                    "the gmp engine uses no device; choose auto, fused or clfft");
    if (!hardware_choose(settings, error))
        return false;
    if (!hardware->device)
        return fail(error, LLCL_ERROR_DEVICE,
                    "there is no OpenCL device to test; see `llcl devices`");

    if (!planning_check_settings(hardware, error))
        return false;

    Tally tally = {.hardware = hardware};
    run_round(&tally, 0);
    if (settings->minutes && tally.passed)
        burn_in(&tally, (int64_t)settings->minutes * G_TIME_SPAN_MINUTE);

    const unsigned failed = tally.wrong + tally.broken;
    const bool is_correct = tally.passed && !failed;
    output_line(json_pack("{ss ss sb sI sI}", "type", "selftest", "device", hardware->device->name,
                          "passed", is_correct, "checks", (json_int_t)tally.passed + failed,
                          "failed", (json_int_t)failed),
                "%s %s: %u checks passed and %u failed.", hardware->device->name,
                is_correct    ? "computes correctly"
                : tally.wrong ? "COMPUTES WRONGLY"
                              : "could not be tested",
                tally.passed, failed);
    return is_correct || fail_quietly(error, tally.wrong ? LLCL_ERROR_MISMATCH : LLCL_ERROR_DEVICE);
}
