#include "jobs/task.h"

#include "base/amount.h"

#include <string.h>

bool task_set_aid(Task *task, const char *text)
{
    if (strlen(text) != AID_DIGITS || strspn(text, DIGITS "ABCDEFabcdef") != AID_DIGITS)
        return false;
    for (size_t i = 0; i <= AID_DIGITS; i++)
        task->aid[i] = g_ascii_toupper(text[i]);
    return true;
}

bool task_is_like(const Task *a, const Task *b)
{
    return a->kind == b->kind && a->squarings == b->squarings &&
           a->residue_type == b->residue_type && a->factors == b->factors;
}

bool job_is_like(const Job *a, const Job *b)
{
    return a->p == b->p && task_is_like(&a->task, &b->task);
}

char *task_name_number(uint32_t p, const char *factors)
{
    return g_strdelimit(g_strdup_printf("M%u%s%s", p, factors ? "/" : "", factors ? factors : ""),
                        ",", '/');
}

bool task_multiply_factors(mpz_ptr product, const char *factors, uint32_t p, GError **error)
{
    g_auto(GStrv) items = g_strsplit(factors, ",", 0);
    g_auto(Number) value;
    mpz_init(value);
    mpz_set_ui(product, 1);
    for (char **item = items; *item; item++) {
        if (strspn(*item, DIGITS) != strlen(*item) || mpz_set_str(value, *item, 10) != 0 ||
            mpz_cmp_ui(value, 1) <= 0)
            return fail(error, LLCL_ERROR_USAGE, "\"%s\" is not a factor", *item);
        mpz_mul(product, product, value);
    }
    mpz_set_ui(value, 2);
    mpz_powm_ui(value, value, p, product);
    return (mpz_cmp_ui(value, 1) == 0 && mpz_sizeinbase(product, 2) < p) ||
           fail(error, LLCL_ERROR_USAGE, "the known factors do not make a proper divisor of M%u",
                p);
}
