#include "math/exponent.h"

#include "base/amount.h"

#include <string.h>

/* Skips white space, then the character if it is there. */
static bool take(const char **text, char character)
{
    *text += strspn(*text, " \t");
    const bool is_there = g_ascii_toupper(**text) == character;
    *text += is_there && character;
    return is_there;
}

/* The digits and commas of an exponent in any of its forms, or NULL. */
static char *find_number(const char *text)
{
    const char *rest = text;
    const bool is_power = take(&rest, '2') && take(&rest, '^');
    if (!is_power) {
        rest = text;
        take(&rest, 'M');
    }
    const char *start = rest + strspn(rest, " \t");
    const size_t size = strspn(start, DIGITS ",");
    rest = start + size;
    return g_ascii_isdigit(*start) && (!is_power || (take(&rest, '-') && take(&rest, '1'))) &&
                   take(&rest, '\0')
               ? g_strndup(start, size)
               : NULL;
}

bool exponent_is_meant(const char *text)
{
    g_autofree char *number = find_number(text);
    return number;
}

bool exponent_parse(const char *text, uint32_t *p, GError **error)
{
    g_autofree char *number = find_number(text);
    if (!number)
        return fail(error, LLCL_ERROR_USAGE, "\"%s\" is not an exponent such as 1398269", text);
    if (amount_parse_count(number, 2, MAX_EXPONENT, p, error))
        return true;
    g_prefix_error(error, "bad exponent: ");
    return false;
}
