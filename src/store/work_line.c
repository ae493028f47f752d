#include "store/work_line.h"

#include "base/amount.h"
#include "base/text.h"
#include "math/exponent.h"

#include <string.h>

#define MAX_FIELDS 12

static const struct {
    const char *keyword;
    TestKind kind;
} keywords[] = {
    {"Test", TEST_LL}, {"DoubleCheck", TEST_LL}, {"AdvancedTest", TEST_LL},
    {"PRP", TEST_PRP}, {"PRPDC", TEST_PRP},      {"Cert", TEST_CERT},
};

static const char *const other_work[] = {"Factor", "Pfactor", "Pminus1", "Pplus1",
                                         "ECM",    "ECM2",    "Fermat",  "Verify"};

/* The fields that are left once the ID, the factors and the named ones are taken out. */
typedef struct {
    const char *items[MAX_FIELDS];
    unsigned count;
} Fields;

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

/* Such as bits of trial factoring. Three digits would be part of an exponent with commas in it. */
static bool is_small(const char *field)
{
    field += *field == '+' || *field == '-';
    const size_t whole = strspn(field, DIGITS);
    const char *rest = field + whole;
    if (*rest == '.')
        rest += 1 + strspn(rest + 1, DIGITS);
    return whole <= 2 && !*rest && strpbrk(field, DIGITS);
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
        if (is_first && text && !exponent_is_meant(field) && *field != '-' && !is_small(field))
            return fail(error, LLCL_ERROR_USAGE,
                        "\"%s\" is neither an assignment ID of 32 hex digits nor a number", field);
        fields->items[fields->count++] = field;
    }
    return fields->count || fail(error, LLCL_ERROR_USAGE, "it has no exponent");
}

static bool check_small(const Fields *fields, unsigned first, unsigned end, GError **error)
{
    for (unsigned i = first; i < MIN(end, fields->count); i++)
        if (!is_small(fields->items[i]))
            return fail(
                error, LLCL_ERROR_USAGE,
                "\"%s\" is not a number below 100 (commas separate fields, and a line holds "
                "one job)",
                fields->items[i]);
    return true;
}

static bool has_value(const char *field, int value)
{
    return is_small(field) && g_ascii_strtod(field, NULL) == value;
}

/* Whether the first four fields are k, b, n and c of k b^n + c with k = 1 and b = 2. */
static bool starts_as_mersenne(const Fields *fields)
{
    return fields->count >= 4 && has_value(fields->items[0], 1) && has_value(fields->items[1], 2);
}

static bool parse_number(const Fields *fields, Job *job, GError **error)
{
    const char *const *items = fields->items;
    if (fields->count < 4)
        return fail(error, LLCL_ERROR_USAGE, "it must give the number as 1,2,exponent,-1");
    if (!starts_as_mersenne(fields) || !has_value(items[3], -1))
        return fail(error, LLCL_ERROR_USAGE,
                    "%s,%s,%s,%s is not a Mersenne number, 1,2,exponent,-1", items[0], items[1],
                    items[2], items[3]);
    return exponent_parse(items[2], &job->p, error);
}

/* CUDALucas lets the exponent stand anywhere. */
static bool parse_exponent(Fields *fields, Job *job, GError **error)
{
    const char **items = fields->items;
    for (unsigned i = 1; i < fields->count; i++) {
        if (is_small(items[0]) && strlen(items[i]) > 3 && !items[i][strspn(items[i], DIGITS)]) {
            const char *first = items[0];
            items[0] = items[i];
            items[i] = first;
        }
    }
    return check_small(fields, 1, MAX_FIELDS, error) && exponent_parse(items[0], &job->p, error);
}

static bool parse_ll(Fields *fields, Job *job, GError **error)
{
    const bool has_four = starts_as_mersenne(fields);
    if (!(has_four ? parse_number(fields, job, error) && check_small(fields, 4, MAX_FIELDS, error)
                   : parse_exponent(fields, job, error)))
        return false;
    return (fields->count <= (has_four ? 8 : 5) && !job->task.factors) ||
           fail(error, LLCL_ERROR_USAGE, "it has too many fields for a Lucas-Lehmer test");
}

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

static bool parse_prp(Fields *fields, Job *job, GError **error)
{
    if (fields->count > 8)
        return fail(error, LLCL_ERROR_USAGE, "it has too many fields; known factors go in quotes");
    /* PRPLL takes the exponent alone, as for LL. Four fields are Prime95's k, b, n and c. */
    const bool is_short = fields->count < 4 && !(fields->count > 1 && is_small(fields->items[0]));
    if (!(is_short ? parse_exponent(fields, job, error) : parse_number(fields, job, error)) ||
        !check_small(fields, 4, 6, error) || !parse_residue_type(fields, &job->task, error))
        return false;
    g_auto(Number) product;
    mpz_init(product);
    return !job->task.factors || task_multiply_factors(product, job->task.factors, job->p, error);
}

static bool parse_cert(const Fields *fields, Job *job, GError **error)
{
    if (!parse_number(fields, job, error))
        return false;
    return (fields->count == 5 && !job->task.factors &&
            amount_parse_count(fields->items[4], 1, job->p, &job->task.squarings, NULL)) ||
           fail(error, LLCL_ERROR_USAGE, "it must end in the number of squarings, from 1 to %u",
                job->p);
}

static bool parse_keyword(const char *keyword, TestKind *kind, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
        *kind = keywords[i].kind;
        if (g_ascii_strcasecmp(keyword, keywords[i].keyword) == 0)
            return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(other_work); i++)
        if (g_ascii_strcasecmp(keyword, other_work[i]) == 0)
            return fail(error, LLCL_ERROR_USAGE, "llcl does not do %s work", other_work[i]);
    return fail(error, LLCL_ERROR_USAGE, "\"%s\" is not Test, DoubleCheck, PRP, PRPDC or Cert",
                keyword);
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
    if (!parse_keyword(keyword, &job->task.kind, error) || !split_fields(text, &fields, job, error))
        return false;
    return job->task.kind == TEST_LL    ? parse_ll(&fields, job, error)
           : job->task.kind == TEST_PRP ? parse_prp(&fields, job, error)
                                        : parse_cert(&fields, job, error);
}

bool work_line_parse(const char *text, Job *job, GError **error)
{
    *job = (Job){0};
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
    return job->p > 2 || job->task.kind == TEST_LL ||
           fail(error, LLCL_ERROR_USAGE, "M2 is 3, which cannot be tested with base 3");
}

char *work_line_format(const Job *job)
{
    const Task *task = &job->task;
    const char *comma = *task->aid ? "," : "";
    if (task->kind == TEST_LL)
        return g_strdup_printf("Test=%s%s%u", task->aid, comma, job->p);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s=%s%s1,2,%u,-1", test_names[task->kind], task->aid, comma, job->p);
    if (task->kind == TEST_CERT)
        g_string_append_printf(line, ",%u", task->squarings);
    if (task->residue_type)
        g_string_append_printf(line, ",99,0,3,%u", task->residue_type);
    if (task->factors)
        g_string_append_printf(line, ",\"%s\"", task->factors);
    return g_string_free(line, false);
}

bool job_is_like(const Job *a, const Job *b)
{
    return a->p == b->p && task_is_like(&a->task, &b->task);
}
