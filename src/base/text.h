/* Text files as people save them, with any line ends. All that llcl needs from them is ASCII, so
 * other bytes stay as they are. Only a file with the mark of UTF-16 or UTF-32 is converted. */
#pragma once

#include "base/error.h"

typedef struct {
    GString *string;     /* A byte order mark is still there, as U+FEFF in UTF-8. */
    const char *charset; /* What it was converted from, or NULL. */
    const char *newline; /* The line end that it uses. */
} Text;

/* `name` is for messages. */
Text *text_decode(GBytes *bytes, const char *name, GError **error);

void text_free(Text *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Text, text_free)

/* A string in the text's encoding. What came from the text gets back the bytes that it had. */
GBytes *text_encode(const Text *text, const GString *string);

typedef struct {
    unsigned number; /* From 1. */
    /* In the string, without the file's byte order mark. The line end is from `stop` to `end`. */
    size_t start, stop, end;
    GString *content; /* Without white space at the ends, or anything invisible. */
} TextLine;

/* `g_auto(TextLine) line = {0}; while (text_next_line(text, &line)) ...` */
bool text_next_line(const Text *text, TextLine *line);
void text_line_clear(TextLine *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextLine, text_line_clear)

/* Whether the last line lacks its line end. */
bool text_is_open(const Text *text);

/* Replaces all that a terminal would obey or garble, other than line feeds, by escapes: \x1b. */
char *text_make_printable(const char *text);
