#include "jobs/prp.h"

#include "base/amount.h"
#include "jobs/gerbicz.h"
#include "jobs/probable_prime.h"
#include "jobs/verdict.h"

static bool parse_residue_type(const Fields *fields, Task *task, GError **error)
{
    const char *base = fields->count > 6 ? fields->items[6] : "3";
    uint32_t type = 0;
    if (!g_str_equal(base, "3") && !g_str_equal(base, "0"))
        return fail(error, LLCL_ERROR_USAGE, "llcl tests with base 3 only, not %s", base);
    if (fields->count > 7 && !amount_parse_count(fields->items[7], 0, 5, &type, NULL))
        return fail(error, LLCL_ERROR_USAGE, "there is no residue type %s", fields->items[7]);
    if (task->factors && type != 0 && type != 5)
        return fail(error, LLCL_ERROR_USAGE, "with known factors llcl gives residue type 5, not %u",
                    type);
    task->residue_type = task->factors ? 5 : type == 1 || type == 5 ? 0 : type;
    return true;
}

static bool parse(Fields *fields, Job *job, GError **error)
{
    if (fields->count > 8)
        return fail(error, LLCL_ERROR_USAGE, "it has too many fields; known factors go in quotes");
    /* PRPLL takes the exponent alone, as for LL. Four fields are Prime95's k, b, n and c. */
    const bool is_short =
        fields->count < 4 && !(fields->count > 1 && field_is_small(fields->items[0]));
    if (!(is_short ? fields_parse_exponent(fields, job, error)
                   : fields_parse_number(fields, job, error)) ||
        !fields_check_small(fields, 4, 6, error) || !parse_residue_type(fields, &job->task, error))
        return false;
    g_auto(Number) product;
    mpz_init(product);
    return !job->task.factors || task_multiply_factors(product, job->task.factors, job->p, error);
}

static char *format(const Job *job)
{
    GString *fields = g_string_new(NULL);
    g_string_printf(fields, "1,2,%u,-1", job->p);
    if (job->task.residue_type)
        g_string_append_printf(fields, ",99,0,3,%u", job->task.residue_type);
    if (job->task.factors)
        g_string_append_printf(fields, ",\"%s\"", job->task.factors);
    return g_string_free(fields, false);
}

static uint32_t iterations(const Task *task G_GNUC_UNUSED, uint32_t p)
{
    return p;
}

static bool start(Checkpoint *state, const char *dir G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    mpz_set_ui(state->residue, PRP_BASE);
    return true;
}

static bool is_start(const Checkpoint *state)
{
    return mpz_cmp_ui(state->residue, PRP_BASE) == 0;
}

static bool check_import(Checkpoint *state, GError **error)
{
    return mpz_cmp_ui(state->residue, 1) > 0 || fail(error, LLCL_ERROR_DAMAGED, "its residue is 1");
}

static Background *prepare(uint32_t p, const Task *task)
{
    return probable_prime_prepare(p, task->factors);
}

void prp_result_residue(mpz_ptr residue, const Checkpoint *final, const Checkpoint *before)
{
    /* Types 1 to 5 are 3 to the powers M - 1, (M - 1) / 2, M + 1, (M + 1) / 2 and M - 1. */
    const uint32_t type = final->task.residue_type;
    const bool is_halved = type == 2 || type == 4;
    mpz_set(residue, (is_halved ? before : final)->residue);
    for (int thirds = type == 3 || type == 4 ? 0 : is_halved ? 1 : 2; thirds > 0; thirds--)
        mersenne_divide_by_3(residue, final->p);
}

static json_t *factor_list(const char *factors)
{
    g_auto(GStrv) items = g_strsplit(factors, ",", 0);
    json_t *list = json_array();
    for (char **item = items; *item; item++)
        json_array_append_new(list, json_string(*item));
    return list;
}

static json_t *conclude(Ending ending)
{
    Checkpoint *final = ending.final;
    g_auto(Number) residue;
    mpz_init_set(residue, final->residue);
    /* With an even p, 3 divides M. */
    if (final->p % 2) {
        prp_result_residue(residue, final, ending.tail);
        final->result.is_prime = probable_prime_holds(ending.prepared, final->residue);
    }
    final->result.res64 = mersenne_res64(residue);
    final->result.proof = ending.proof;

    char res2048[2048 / 4 + 1];
    mpz_tdiv_r_2exp(residue, residue, 2048);
    gmp_snprintf(res2048, sizeof res2048, "%0512ZX", residue);
    json_t *proof = ending.proof.power
                        ? json_pack("{si si si ss}", "version", 2, "power", ending.proof.power,
                                    "hashsize", 64, "md5", ending.proof.md5)
                        : NULL;
    json_t *keys = verdict_keys(final);
    json_object_update_new(
        keys,
        json_pack("{si ss so* so*}", "residue-type", MAX(final->task.residue_type, 1U), "res2048",
                  res2048, "known-factors",
                  final->task.factors ? factor_list(final->task.factors) : NULL, "proof", proof));
    return keys;
}

static Summary summarise(const Checkpoint *final)
{
    const Task *task = &final->task;
    g_autofree char *news =
        task->factors
            ? g_strdup("is a probable prime!")
            : g_strdup_printf("is a probable prime! `llcl M%u` will confirm it.", final->p);
    g_autofree char *details = task->residue_type
                                   ? g_strdup_printf(", PRP-3, type %u", task->residue_type)
                                   : g_strdup(", PRP-3");
    const Summary summary = verdict_summarise(final, news, details);
    json_object_update_new(summary.object,
                           json_pack("{sb si ss*}", "probable-prime", final->result.is_prime,
                                     "residue-type", MAX(task->residue_type, 1U), "known-factors",
                                     task->factors));
    return summary;
}

const JobKind prp_kind = {.name = "PRP",
                          .worktype = "PRP-3",
                          .prefix = "prp",
                          .label = " PRP",
                          .option = " --prp",
                          .prime_name = "a probable prime",
                          .keywords = {"PRP", "PRPDC"},
                          .squaring = &gerbicz_squaring,
                          .tail = 1,
                          .has_base_3 = true,
                          .has_proof = true,
                          .has_residue_types = true,
                          .parse = parse,
                          .format = format,
                          .iterations = iterations,
                          .start = start,
                          .is_start = is_start,
                          .is_possible = gerbicz_is_possible,
                          .check_import = check_import,
                          .prepare = prepare,
                          .conclude = conclude,
                          .summarise = summarise};
