#include "cli/settings.h"

#include "base/amount.h"
#include "base/file.h"
#include "cli/suggest.h"
#include "engine/kinds.h"
#include "engine/lengths.h"
#include "jobs/ll.h"
#include "jobs/prp.h"
#include "math/proof_layout.h"
#include "proof/prover.h"

#include <stddef.h>
#include <string.h>

#define MINUTE_US ((int64_t)60 * G_USEC_PER_SEC)

#define FIELD(type) G_STRUCT_MEMBER(type, settings, setting->offset)

/* Every parser has the same parameters, and few need them all. */
#define PARSER(name)                                                                               \
    static bool name(const Setting *setting G_GNUC_UNUSED, Settings *settings, const char *text,   \
                     GError **error)

static bool parse_truth(const char *text, bool *value, GError **error)
{
    *value = g_ascii_strcasecmp(text, "true") == 0;
    return *value || g_ascii_strcasecmp(text, "false") == 0 ||
           fail(error, LLCL_ERROR_USAGE, "\"%s\" is neither true nor false", text);
}

static bool is_auto(const char *text)
{
    return g_ascii_strcasecmp(text, "auto") == 0;
}

PARSER(parse_switch)
{
    return parse_truth(text, &FIELD(bool), error);
}

PARSER(parse_text)
{
    FIELD(const char *) = g_string_chunk_insert(settings->strings, text);
    return *text || fail(error, LLCL_ERROR_USAGE, "it cannot be empty");
}

PARSER(parse_device)
{
    settings->device = NULL;
    return is_auto(text) || parse_text(setting, settings, text, error);
}

PARSER(parse_name)
{
    if (!g_utf8_validate(text, -1, NULL))
        return fail(error, LLCL_ERROR_USAGE, "\"%.200s\" is not UTF-8; save or type it as that",
                    text);
    if (strlen(text) > 200)
        return fail(error, LLCL_ERROR_USAGE, "it must be at most 200 bytes");
    return parse_text(setting, settings, text, error);
}

PARSER(parse_count)
{
    return amount_parse_count(text, 1, UINT32_MAX - 1, &FIELD(uint32_t), error);
}

PARSER(parse_count_or_auto)
{
    FIELD(uint32_t) = 0;
    return is_auto(text) || parse_count(setting, settings, text, error);
}

bool settings_is_all(const char *text)
{
    return text && g_ascii_strcasecmp(text, "all") == 0;
}

PARSER(parse_count_or_all)
{
    FIELD(uint32_t) = UINT32_MAX;
    return settings_is_all(text) ||
           amount_parse_count(text, 0, UINT32_MAX, &FIELD(uint32_t), error);
}

PARSER(parse_shift)
{
    return amount_parse_count(text, 0, MAX_EXPONENT - 1, &settings->run.request.shift, error);
}

PARSER(parse_local_memory)
{
    settings->run.hardware.local_kib = 0;
    return is_auto(text) ||
           amount_parse_count(text, 8, 1 << 20, &settings->run.hardware.local_kib, error);
}

PARSER(parse_proof_power)
{
    settings->run.storage.proof_power = AUTO_POWER;
    return is_auto(text) ||
           amount_parse_count(text, 0, PROOF_MAX_POWER, &settings->run.storage.proof_power, error);
}

PARSER(parse_size)
{
    return amount_parse_size(text, &FIELD(uint64_t), error);
}

PARSER(parse_duration)
{
    return amount_parse_duration(text, &FIELD(int64_t), error);
}

PARSER(parse_checkpoint)
{
    settings->run.timing.save_every = 0;
    if (*text && g_ascii_isalpha(text[strlen(text) - 1]))
        return amount_parse_duration(text, &settings->run.timing.save_interval_us, error);
    return amount_parse_count(text, 1, UINT32_MAX, &settings->run.timing.save_every, error);
}

PARSER(parse_length)
{
    settings->run.hardware.length = 0;
    return is_auto(text) ||
           amount_parse_length(text, length_longest(), &settings->run.hardware.length, error);
}

PARSER(parse_engine)
{
    const EngineKind *const *kind = engine_kinds;
    while (*kind && g_ascii_strcasecmp(text, (*kind)->name) != 0)
        kind++;
    settings->run.hardware.engine = *kind;
    return *kind || is_auto(text) ||
           fail(error, LLCL_ERROR_USAGE, "\"%s\" is not one of auto, fused, clfft and gmp", text);
}

/* For a pair of switches, of which one starts with "no-". */
PARSER(parse_use)
{
    bool wanted = false;
    if (!is_auto(text) && !parse_truth(text, &wanted, NULL))
        return fail(error, LLCL_ERROR_USAGE, "\"%s\" is not true, false or \"auto\"", text);
    wanted ^= g_str_has_prefix(setting->name, "no-");
    FIELD(Use) = is_auto(text) ? USE_AUTO : wanted ? USE_ALWAYS : USE_NEVER;
    return true;
}

#define AT(field) offsetof(Settings, field)
#define TEST COMMAND_TEST
#define TESTS (COMMAND_TEST | COMMAND_RUN)
#define ONE_OFF (COMMAND_TEST | COMMAND_BENCH)
#define ITERATES (TESTS | COMMAND_BENCH | COMMAND_CROSSCHECK)
#define COMPUTES (ITERATES | COMMAND_SELFTEST | COMMAND_IMPORT | COMMAND_VERIFY)
#define ALL UINT_MAX

const Setting all_settings[] = {
    {"dir", 0, ALL, false, parse_text, AT(run.storage.dir), "DIR",
     "Keep the queue, results and checkpoints in DIR"},
    {"config", 0, ALL, false, parse_text, AT(config), "FILE", "Read settings from FILE"},
    {"device", 'd', COMPUTES | COMMAND_TUNE, true, parse_device, AT(device), "D",
     "An index, a PCI address or cpu; for run, a list or all"},
    {"engine", 0, COMPUTES, true, parse_engine, 0, "E", "auto, fused, clfft or gmp"},
    {"fp64", 0, COMPUTES | COMMAND_TUNE, true, parse_use, AT(run.hardware.fp64), NULL,
     "Use double precision, even where it is slower"},
    {"no-fp64", 0, COMPUTES | COMMAND_TUNE, false, parse_use, AT(run.hardware.fp64), NULL,
     "Use no double precision"},
    {"tune", 0, TESTS, true, parse_use, AT(run.hardware.tunes), NULL,
     "Time a few plans first, even for a short job"},
    {"no-tune", 0, TESTS, false, parse_use, AT(run.hardware.tunes), NULL,
     "Do not, even for a long one"},
    {"fft", 'f', ITERATES, true, parse_length, 0, "N", "Start with this length: 73728, 72K, 7.5M"},
    {"iters", 0, ONE_OFF, false, parse_count, AT(run.request.last_iteration), "N",
     "Stop after iteration N, with no result"},
    {"shift", 0, ONE_OFF, false, parse_shift, 0, "N", "Start with this shift, not a random one"},
    {"fresh", 0, TEST | COMMAND_IMPORT, false, parse_switch, AT(run.request.fresh), NULL,
     "Set the saved work aside and start over"},
    {"prp", 0, ONE_OFF | COMMAND_ADD, false, parse_switch, AT(prp), NULL,
     "A probable-prime test, not Lucas-Lehmer"},
    {"proof-power", 0, TESTS | COMMAND_IMPORT, true, parse_proof_power, 0, "N",
     "Power of a PRP test's proof; 0 makes none"},
    {"proof-disk", 0, TESTS | COMMAND_IMPORT, true, parse_size, AT(run.storage.proof_bytes), "SIZE",
     "Disk for all proofs' residues, such as 50G"},
    {"proof-dir", 0, TESTS | COMMAND_IMPORT | COMMAND_STATUS, true, parse_text, AT(proof_dir),
     "DIR", "Keep the proofs' residues in DIR"},
    {"validate", 0, ITERATES, true, parse_use, AT(run.checks.validation), NULL,
     "Run GMP in step and compare whole residues"},
    {"no-validate", 0, ITERATES, false, parse_use, AT(run.checks.validation), NULL,
     "Do not, even for a small exponent"},
    {"against", 0, TESTS, false, parse_text, AT(against), "FILE",
     "Compare with another run's log while testing"},
    {"report", 'x', TESTS, true, parse_count_or_auto, AT(run.timing.report_every), "N",
     "Print a residue every N iterations"},
    {"checkpoint", 'c', TESTS, true, parse_checkpoint, 0, "N",
     "Save every N iterations, or every 30s, 10m, 1h"},
    {"keep", 0, TESTS, true, parse_count, AT(run.storage.keep), "N", "Keep the last N checkpoints"},
    {"keep-finished", 0, TESTS, true, parse_count_or_all, AT(keep_finished), "N",
     "Keep the last residue of N finished tests, or all"},
    {"jacobi", 0, TESTS, true, parse_duration, AT(run.checks.jacobi_interval_us), "TIME",
     "Jacobi-check a checkpoint this often"},
    {"watchdog", 0, ITERATES, true, parse_duration, AT(run.checks.watchdog_us), "TIME",
     "Treat a device that is silent so long as hung"},
    {"polite", 0, ITERATES | COMMAND_VERIFY, true, parse_switch, AT(run.hardware.polite), NULL,
     "Keep a desktop responsive, at some cost in speed"},
    {"portable", 0, COMPUTES | COMMAND_TUNE, true, parse_switch, AT(run.hardware.portable), NULL,
     "Use the plain OpenCL 1.2 kernels"},
    {"local-memory", 0, COMPUTES | COMMAND_TUNE, true, parse_local_memory, 0, "KIB",
     "Use at most this much local memory"},
    {"user", 0, TESTS, true, parse_name, AT(run.storage.user), "NAME",
     "The PrimeNet user to name in results"},
    {"computer", 0, TESTS, true, parse_name, AT(run.storage.computer), "NAME",
     "The computer to name in results"},
    {"worktodo", 0, COMMAND_RUN | COMMAND_ADD | COMMAND_STATUS | COMMAND_IMPORT, true, parse_text,
     AT(worktodo), "FILE", "The work file in DIR, not worktodo.txt"},
    {"results", 0, TESTS | COMMAND_STATUS | COMMAND_CROSSCHECK, true, parse_text, AT(results),
     "FILE", "The results file in DIR, not results.txt"},
    {"hook", 0, TESTS, true, parse_text, AT(hook), "PROGRAM",
     "Run PROGRAM for each event, with JSON as input"},
    {"line-grace", 0, COMMAND_RUN, true, parse_duration, AT(line_grace_us), "TIME",
     "Leave a job whose line has been gone so long"},
    {"once", 0, COMMAND_RUN, false, parse_switch, AT(once), NULL,
     "Exit when nothing is left to run"},
    {"after-job", 0, COMMAND_STOP, false, parse_switch, AT(after_job), NULL,
     "Let the running jobs finish first"},
    {"check", 0, COMMAND_STATUS, false, parse_switch, AT(check), NULL,
     "Show only problems, and exit with 1 if there are any"},
    {"watch", 0, COMMAND_STATUS, false, parse_switch, AT(watch), NULL,
     "Stay open, and refresh every 2 s"},
    {"compute", 0, COMMAND_CROSSCHECK, false, parse_switch, AT(compute), NULL,
     "Work out the residues that llcl lacks"},
    {"minutes", 0, COMMAND_SELFTEST, false, parse_count, AT(minutes), "N",
     "Add a burn-in and a memory test"},
    {"json", 0, ALL, false, parse_switch, AT(json), NULL, "Print one JSON object a line"},
    {"help", 'h', ALL, false, parse_switch, AT(help), NULL, "Show this help"},
    {"version", 0, ALL, false, parse_switch, AT(version), NULL, "Show the version"},
    {0},
};

Settings settings_new(void)
{
    GStringChunk *strings = g_string_chunk_new(256);
    g_autofree char *cache_dir = gpu_choose_cache_dir();
    return (Settings){
        .strings = strings,
        .from_file = g_string_new(NULL),
        .worktodo = QUEUE_WORK_NAME,
        .results = QUEUE_RESULTS_NAME,
        .keep_finished = 20,
        .line_grace_us = MINUTE_US / 2,
        .run = {.request = {.shift = RANDOM_SHIFT, .last_iteration = TO_THE_END},
                .hardware.cache_dir = g_string_chunk_insert(strings, cache_dir),
                .storage = {.dir = ".",
                            .keep = 3,
                            .proof_power = AUTO_POWER,
                            .proof_bytes = 50000000000,
                            .worker = -1},
                .timing.save_interval_us = 10 * MINUTE_US,
                .checks = {.jacobi_interval_us = 60 * MINUTE_US, .watchdog_us = 5 * MINUTE_US}}};
}

void settings_clear(Settings *settings)
{
    g_string_chunk_free(settings->strings);
    g_string_free(settings->from_file, true);
}

const JobKind *settings_kind(const Settings *settings, uint32_t p)
{
    const JobKind *kind = settings->prp ? &prp_kind : &ll_kind;
    return p == 2 && kind->has_base_3 ? &ll_kind : kind;
}

QueueNames settings_queue_names(const Settings *settings)
{
    return (QueueNames){settings->run.storage.dir, settings->worktodo, settings->results};
}

char *settings_proof_dir(const Settings *settings)
{
    const char *dir = settings->proof_dir;
    return !dir || g_path_is_absolute(dir) ? g_strdup(dir)
                                           : g_build_filename(settings->run.storage.dir, dir, NULL);
}

bool settings_open_proof_dir(Settings *settings, GError **error)
{
    g_autofree char *dir = settings_proof_dir(settings);
    if (!dir)
        return true;
    settings->run.storage.proof_dir = g_string_chunk_insert(settings->strings, dir);
    return file_make_dir(dir, 0777, error) && (os_path_check_writable(dir, error) ||
                                               file_fail(error, "keep proofs' residues in", dir));
}

const char *settings_suggest(const char *typed)
{
    const char *names[G_N_ELEMENTS(all_settings)];
    for (size_t i = 0; i < G_N_ELEMENTS(all_settings); i++)
        names[i] = all_settings[i].name;
    return suggest(typed, names);
}
