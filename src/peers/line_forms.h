/* The lines of text in which programs give a residue, or say which test they are running. A new
 * form is one row of the table, and one sample in tests/unit/line_forms_test.c. */
#pragma once

#include <glib.h>

typedef enum { BY_LLCL, BY_CUDALUCAS, BY_GPUOWL, BY_PRIME95, BY_MLUCAS, N_PROGRAMS } Program;

typedef enum {
    SAYS_LL,
    SAYS_PRP,
    SAYS_NOTHING, /* The lines before it may. A heading of this kind voids what those said. */
    SAYS_OTHER,   /* Work that llcl does not do: another base, say, or P-1. */
} TestSaid;

enum {
    FORM_HEADING = 1 << 0, /* It holds no residue to compare, but tells of the lines after it. */
    FORM_RESULT = 1 << 1,
    FORM_RELOAD = 1 << 2, /* The residue is that of a save which was read. */
    FORM_UNSURE = 1 << 3, /* The same words have also stood for another sequence. */
};

/* A pattern's groups, each of which may be missing:
 *   p        the exponent; otherwise that of the program's line before
 *   k        the iteration; in a heading, for a line after it that has none
 *   res64    or `prime`, which takes part if the line says so in its place
 *   shift    at that iteration
 *   type     of a PRP result's residue
 *   factors  as in "/23/89"; in a heading, for a result after it that has none */
typedef struct {
    Program program;
    TestSaid test;
    unsigned flags;
    const char *pattern;
} LineForm;

/* The first that matches counts. */
extern const LineForm line_forms[];
extern const size_t n_line_forms;

/* Of the lines that have none of those forms, these seem to hold a residue, and these hold a hash.
 */
extern const char residue_like_pattern[], hash_pattern[];
