#include "store/work_line.h"

#include "base/amount.h"
#include "base/text.h"
#include "jobs/kinds.h"
#include "jobs/ll.h"
#include "math/exponent.h"

#include <string.h>

static const char *const other_work[] = {"Factor", "Pfactor", "Pminus1", "Pplus1",
                                         "ECM",    "ECM2",    "Fermat",  "Verify"};

static bool starts_with(const char *text, const char *prefix)
{
    return g_ascii_strncasecmp(text, prefix, strlen(prefix)) == 0;
}

static void cut_comment(char *text)
{
    static const char *const marks[] = {"#", "//", "\\\\"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        char *mark = strstr(text, marks[i]);
        if (mark)
            *mark = '\0';
    }
    g_strchomp(text);
}

/* A word processor may have curled the quotes, in UTF-8 or in a Windows code page, whose bytes
 * are spelled out in a UTF-16 file. */
static void straighten_quotes(GString *text)
{
    static const char *const curled[] = {"\u201C", "\u201D", "\x93", "\x94", "\\x93", "\\x94"};
    for (size_t i = 0; i < G_N_ELEMENTS(curled); i++)
        g_string_replace(text, curled[i], "\"", 0);
}

static bool take_factors(char *text, Job *job, GError **error)
{
    g_autoptr(GString) factors = g_string_new(text);
    straighten_quotes(factors);
    const size_t quote = strcspn(factors->str, "\"");
    if (quote == factors->len)
        return true;
    text[quote] = '\0';
    g_string_replace(g_string_erase(factors, 0, (gssize)quote + 1), " ", "", 0);
    if (strcspn(factors->str, "\"") + 1 != factors->len)
        return fail(error, LLCL_ERROR_USAGE,
                    "the known factors must come last, between two quotes");
    g_string_truncate(factors, factors->len - 1);
    job->task.factors = factors->len ? g_intern_string(factors->str) : NULL;
    return true;
}

static bool is_length(const char *field)
{
    const size_t digits = strspn(field, DIGITS ".");
    return digits && field[digits] && strchr("KkMm", field[digits]) && !field[digits + 1];
}

/* The length is only advice from another program, so one that llcl cannot read is no fault. */
static bool take_named(const char *field, Job *job)
{
    if (starts_with(field, "FFT=") || starts_with(field, "FFT2="))
        amount_parse_length(strchr(field, '=') + 1, INT32_MAX, &job->length, NULL);
    else if (is_length(field))
        amount_parse_length(field, INT32_MAX, &job->length, NULL);
    else
        return starts_with(field, "EXT=") || g_ascii_strcasecmp(field, "N/A") == 0 ||
               (!*job->task.aid && task_set_aid(&job->task, field));
    return true;
}

static bool split_fields(char *text, Fields *fields, Job *job, GError **error)
{
    if (!take_factors(text, job, error))
        return false;
    for (bool is_first = true; text; is_first = false) {
        const char *field = g_strstrip(text_cut(&text, ','));
        const bool is_no_id = is_first && text && (!*field || g_str_equal(field, "0"));
        if (is_no_id || (!*field && (!text || !text[strspn(text, ", ")])) || take_named(field, job))
            continue;
        if (fields->count == MAX_FIELDS)
            return fail(error, LLCL_ERROR_USAGE, "it has too many fields");
        if (is_first && text && !exponent_is_meant(field) && *field != '-' &&
            !field_is_small(field))
            return fail(error, LLCL_ERROR_USAGE,
                        "\"%s\" is neither an assignment ID of 32 hex digits nor a number", field);
        fields->items[fields->count++] = field;
    }
    return fields->count || fail(error, LLCL_ERROR_USAGE, "it has no exponent");
}

static bool fail_for_keyword(const char *keyword, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(other_work); i++)
        if (g_ascii_strcasecmp(keyword, other_work[i]) == 0)
            return fail(error, LLCL_ERROR_USAGE, "llcl does not do %s work", other_work[i]);
    g_autoptr(GString) known = g_string_new(NULL);
    for (const JobKind *const *kind = job_kinds; *kind; kind++)
        for (size_t i = 0; i < 2 && (*kind)->keywords[i]; i++)
            g_string_append_printf(known, ", %s", (*kind)->keywords[i]);
    char *rest = strrchr(known->str, ',');
    *rest = '\0';
    return fail(error, LLCL_ERROR_USAGE, "\"%s\" is not%s or%s", keyword, known->str + 1, rest + 1);
}

static const JobKind *find_kind(const char *keyword)
{
    for (const JobKind *const *kind = job_kinds; *kind; kind++)
        for (const char *const *own = (*kind)->keywords; *own; own++)
            if (g_ascii_strcasecmp(keyword, *own) == 0)
                return *kind;
    return NULL;
}

static bool parse_work(char *text, Job *job, GError **error)
{
    /* Bounds for GpuOwl's P-1 stage. */
    if ((starts_with(text, "B1=") || starts_with(text, "B2=")) && strchr(text, ';'))
        text = strchr(text, ';') + 1;
    char *keyword = g_strstrip(text_cut(&text, '='));
    /* GpuOwl's "exponent,bits". */
    if (!text && g_regex_match_simple("^[0-9]{4,} *, *[0-9]{1,2}\\z", keyword, G_REGEX_RAW, 0))
        *strchr(keyword, ',') = '\0';
    if (!text)
        return exponent_is_meant(keyword)
                   ? exponent_parse(keyword, &job->p, error)
                   : fail(error, LLCL_ERROR_USAGE,
                          "\"%.60s\" is neither an exponent nor a line such as Test=1398269",
                          keyword);
    Fields fields = {0};
    job->task.kind = find_kind(keyword);
    return job->task.kind ? split_fields(text, &fields, job, error) &&
                                job->task.kind->parse(&fields, job, error)
                          : fail_for_keyword(keyword, error);
}

bool work_line_parse(const char *text, Job *job, GError **error)
{
    *job = (Job){.task.kind = &ll_kind};
    if (*text == ';' || (*text == '[' && starts_with(text + 1 + strspn(text + 1, " "), "Worker")))
        return true;
    g_autofree char *work = g_strdup(text);
    cut_comment(work);
    if (!*work)
        return true;
    if (strlen(work) > WORK_LINE_MAX_BYTES)
        return fail(error, LLCL_ERROR_USAGE, "it is over the limit of %d bytes",
                    WORK_LINE_MAX_BYTES);
    if (!parse_work(work, job, error))
        return false;
    if (!is_prime(job->p))
        return fail(error, LLCL_ERROR_USAGE, "the exponent %u is not prime: %u divides it", job->p,
                    least_factor(job->p));
    return job->p > 2 || !job->task.kind->has_base_3 ||
           fail(error, LLCL_ERROR_USAGE, "M2 is 3, which cannot be tested with base 3");
}

char *work_line_format(const Job *job)
{
    const Task *task = &job->task;
    g_autofree char *fields = task->kind->format(job);
    return g_strdup_printf("%s=%s%s%s", task->kind->keywords[0], task->aid, *task->aid ? "," : "",
                           fields);
}

bool work_line_read_back(const char *text, Job *job)
{
    g_autofree char *work = g_strdup(text);
    *job = (Job){0};
    return parse_work(work, job, NULL);
}
