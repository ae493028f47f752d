#include "cli/suggest.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define LONGEST 32

/* The letters to add, drop, change or swap with a neighbour. */
static size_t distance(const char *a, const char *b)
{
    size_t cost[LONGEST + 1][LONGEST + 1];
    const size_t rows = MIN(strlen(a), LONGEST), columns = MIN(strlen(b), LONGEST);
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            cost[i][j] = i + j;
            if (i && j)
                cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *suggest(const char *typed, const char *const *names)
{
    const char *best = NULL;
    size_t least = strlen(typed) / 4 + 2;
    for (; *names; names++) {
        const bool is_part = strlen(typed) >= 3 &&
                             (g_str_has_prefix(*names, typed) || g_str_has_prefix(typed, *names));
        const size_t cost = MIN(distance(typed, *names), is_part ? 1 : LONGEST);
        if (cost < least) {
            least = cost;
            best = *names;
        }
    }
    return best;
}
