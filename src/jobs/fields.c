#include "jobs/fields.h"

#include "base/amount.h"
#include "math/exponent.h"

#include <string.h>

bool field_is_small(const char *field)
{
    field += *field == '+' || *field == '-';
    const size_t whole = strspn(field, DIGITS);
    const char *rest = field + whole;
    if (*rest == '.')
        rest += 1 + strspn(rest + 1, DIGITS);
    return whole <= 2 && !*rest && strpbrk(field, DIGITS);
}

bool fields_check_small(const Fields *fields, unsigned first, unsigned end, GError **error)
{
    for (unsigned i = first; i < MIN(end, fields->count); i++)
        if (!field_is_small(fields->items[i]))
            return fail(
                error, LLCL_ERROR_USAGE,
                "\"%s\" is not a number below 100 (commas separate fields, and a line holds "
                "one job)",
                fields->items[i]);
    return true;
}

static bool has_value(const char *field, int value)
{
    return field_is_small(field) && g_ascii_strtod(field, NULL) == value;
}

bool fields_start_as_mersenne(const Fields *fields)
{
    return fields->count >= 4 && has_value(fields->items[0], 1) && has_value(fields->items[1], 2);
}

bool fields_parse_number(const Fields *fields, Job *job, GError **error)
{
    const char *const *items = fields->items;
    if (fields->count < 4)
        return fail(error, LLCL_ERROR_USAGE, "it must give the number as 1,2,exponent,-1");
    if (!fields_start_as_mersenne(fields) || !has_value(items[3], -1))
        return fail(error, LLCL_ERROR_USAGE,
                    "%s,%s,%s,%s is not a Mersenne number, 1,2,exponent,-1", items[0], items[1],
                    items[2], items[3]);
    return exponent_parse(items[2], &job->p, error);
}

/* CUDALucas lets the exponent stand anywhere. */
bool fields_parse_exponent(Fields *fields, Job *job, GError **error)
{
    const char **items = fields->items;
    for (unsigned i = 1; i < fields->count; i++) {
        if (field_is_small(items[0]) && strlen(items[i]) > 3 &&
            !items[i][strspn(items[i], DIGITS)]) {
            const char *first = items[0];
            items[0] = items[i];
            items[i] = first;
        }
    }
    return fields_check_small(fields, 1, MAX_FIELDS, error) &&
           exponent_parse(items[0], &job->p, error);
}
