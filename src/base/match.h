/* The named groups of a regular expression's match. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

static inline bool match_has(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return text && *text;
}

/* 0 for a group that took no part. */
static inline uint64_t match_number(const GMatchInfo *match, const char *name, unsigned base)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return text ? g_ascii_strtoull(text, NULL, base) : 0;
}

/* The group `factors`, as in "/23/89", interned as "23,89"; or NULL. */
static inline const char *match_factors(const GMatchInfo *match)
{
    g_autofree char *factors = g_match_info_fetch_named(match, "factors");
    return factors && *factors ? g_intern_string(g_strdelimit(factors + 1, "/", ',')) : NULL;
}
