#include "jobs/verdict.h"

#include "engine/lengths.h"

#include <inttypes.h>
#include <string.h>

json_t *verdict_keys(const Checkpoint *final)
{
    return json_pack("{ss sI ss so}", "status", final->result.is_prime ? "P" : "C", "exponent",
                     (json_int_t) final->p, "worktype", final->task.kind->worktype, "res64",
                     json_sprintf("%016" PRIX64, final->result.res64));
}

static char *announce(const char *number, const char *news)
{
    g_autofree char *rule = g_strnfill(strlen(number) + strlen(news) + 9, '*');
    return g_strdup_printf("%s\n*** %s %s ***\n%s", rule, number, news, rule);
}

/* The last line is CUDALucas's, which has whole numbers only. `prime` is about the Mersenne number.
 */
Summary verdict_summarise(const Checkpoint *final, const char *news, const char *details)
{
    const Task *task = &final->task;
    const Result *result = &final->result;
    g_autofree char *number = task_name_number(final->p, task->factors);
    g_autofree char *res64 = g_strdup_printf("%016" PRIx64, result->res64);
    g_autofree char *words =
        result->is_prime ? announce(number, news) : g_strconcat(number, " is not prime.", NULL);
    g_autofree char *length =
        final->length % 1024 ? g_strdup_printf("%u", final->length) : length_format(final->length);
    return (Summary){
        g_strdup_printf("%s\nM( %u )%s%s%s%s, offset = %u, n = %s, llcl v" LLCL_VERSION "%s", words,
                        final->p, task->factors ? strchr(number, '/') : "",
                        task->factors ? " " : "", result->is_prime ? "P" : "C, 0x",
                        result->is_prime ? "" : res64, final->shift, length, details),
        json_pack("{ss ss sI ss sb ss sI sI si}", "type", "result", "number", number, "exponent",
                  (json_int_t) final->p, "worktype", task->kind->name, "prime",
                  result->is_prime && !task->factors, "res64", res64, "shift-count",
                  (json_int_t) final->shift, "fft-length", (json_int_t) final->length,
                  "proof-power", final->reported ? result->proof.power : 0)};
}
