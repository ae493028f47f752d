#include "daemon/survey.h"

#include "store/result.h"
#include "store/trim.h"

#include <string.h>

#define DATE_BYTES (sizeof "2027-01-02" - 1)
#define TIME_BYTES (sizeof "2027-01-02 03:04:05" - 1)

/* Years of results are too many to parse each time, so most are known by their looks. */
static bool looks_like_result(const char *line)
{
    return *line == '{' && g_str_has_suffix(line, "}") && strstr(line, "\"exponent\"") &&
           strstr(line, "\"worktype\"");
}

static const char *find_time(const char *line)
{
    const char *key = strstr(line, "\"timestamp\"");
    const char *quote = key ? strchr(key + strlen("\"timestamp\""), '"') : NULL;
    return quote && strspn(quote + 1, "0123456789-: T") >= TIME_BYTES ? quote + 1 : NULL;
}

static int64_t time_us_of(const char *line)
{
    g_autofree char *text = g_strndup(find_time(line), TIME_BYTES);
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, utc) : NULL;
    return time ? g_date_time_to_unix(time) * G_USEC_PER_SEC : 0;
}

static json_t *describe(const char *line)
{
    json_auto_t *result = json_loads(line, 0, NULL);
    json_int_t p;
    const char *type, *time = "an unknown time", *status = "";
    if (json_unpack(result, "{sI ss s?s s?s}", "exponent", &p, "worktype", &type, "timestamp",
                    &time, "status", &status) ||
        p < 0 || p > UINT32_MAX)
        return NULL;
    g_autofree char *factors = result_known_factors(result);
    g_autofree char *number = task_name_number((uint32_t)p, factors);
    return json_pack("{ss ss ss sb}", "number", number, "worktype", type, "time", time, "is-prime",
                     g_str_equal(status, "P"));
}

static void count_result(Survey *survey, const char *line)
{
    survey->count++;
    g_autofree char *date = g_strndup(find_time(line), DATE_BYTES);
    if (date)
        json_object_set_new(
            survey->per_day, date,
            json_integer(json_integer_value(json_object_get(survey->per_day, date)) + 1));
    json_auto_t *result = strstr(line, "\"P\"") ? describe(line) : NULL;
    const char *type = json_string_value(json_object_get(result, "worktype"));
    if (json_is_true(json_object_get(result, "is-prime")))
        json_array_append_new(survey->primes,
                              json_pack("{sO sb}", "number", json_object_get(result, "number"),
                                        "probable", !g_str_equal(type, "LL")));
}

static char *advise(const Survey *survey, const AutoPrimeNet *client, int owner,
                    bool has_sent_later)
{
    g_autofree char *start = g_strdup_printf("%u result%s in %s %s unsent", survey->unsent,
                                             survey->unsent == 1 ? "" : "s", survey->path,
                                             survey->unsent == 1 ? "is" : "are");
    if (!autoprimenet_reads(client, survey->path, owner))
        return g_strdup_printf("%s: AutoPrimeNet does not read that file; move them to %s", start,
                               client->is_per_worker ? "results-0.txt" : client->results_name);
    if (has_sent_later)
        return g_strdup_printf("%s, though later ones have gone: see AutoPrimeNet's log", start);
    return g_strdup_printf("%s: see that AutoPrimeNet is running, and that `llcl autoprimenet` has "
                           "checked it since its last update",
                           start);
}

bool survey_results(Survey *survey, AutoPrimeNet *client, QueueNames names, int owner,
                    GError **error)
{
    *survey = (Survey){.path = queue_results_path(names, owner),
                       .primes = json_array(),
                       .per_day = json_object(),
                       .is_tracked = client->is_present || owner != QUEUE_SHARED};
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_autofree char *text = result_read_lines(survey->path, lines, error);
    if (!text)
        return false;
    bool has_sent_later = false;
    for (unsigned i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        if (!looks_like_result(line))
            continue;
        count_result(survey, line);
        if (!survey->is_tracked || !strstr(line, "\"llcl\""))
            continue;
        has_sent_later = autoprimenet_has_sent(client, line);
        if (!has_sent_later && survey->unsent++ == 0)
            survey->unsent_since_us = time_us_of(line);
    }
    for (unsigned i = lines->len; i-- > 0 && !survey->latest;)
        survey->latest = describe(lines->pdata[i]);
    if (survey->unsent)
        survey->advice = advise(survey, client, owner, has_sent_later);
    return true;
}

void survey_clear(Survey *survey)
{
    g_free(survey->path);
    json_decref(survey->latest);
    json_decref(survey->primes);
    json_decref(survey->per_day);
    g_free(survey->advice);
}

static bool is_unsent(const char *line, void *client)
{
    return client && !autoprimenet_has_sent(client, line);
}

/* Where nothing sends results, one is handed over once it is in its file. */
void survey_trim(const char *dir, unsigned keep)
{
    g_auto(AutoPrimeNet) client = autoprimenet_look(dir);
    g_autoptr(GArray) owners = queue_list(dir);
    trim_oldest(dir, keep, is_unsent, client.is_present || owners->len > 1 ? &client : NULL);
}
