/* Text files as people save them, with any line ends. All that llcl needs from them is ASCII, so
 * other bytes stay as they are. Only a file with the mark of UTF-16 or UTF-32 is converted, up to
 * the first line that is not in that form: one that a shell has appended, say. */
#pragma once

#include "base/error.h"

#define BYTE_ORDER_MARK "\uFEFF"

typedef struct {
    GString *string;     /* A byte order mark is still there, as U+FEFF in UTF-8. */
    const char *charset; /* What it was converted from, or NULL. */
    size_t plain_from;   /* Where the string is the file's own bytes from; SIZE_MAX for nowhere. */
    size_t file_bytes;
    const char *newline; /* The line end that it uses. */
} Text;

Text *text_decode(GBytes *bytes);
void text_free(Text *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Text, text_free)

/* Whether what is appended gets converted, and so must be UTF-8. */
bool text_ends_converted(const Text *text);

/* Adds the bytes that `part` has in the file, if it is at `place` in the string. */
void text_encode(GString *bytes, const Text *text, size_t place, const char *part, size_t size);

/* The bytes to append to the file for a string. */
GBytes *text_encode_addition(const Text *text, const GString *added);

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

/* Whether it has that part anywhere, also past a zero byte. */
bool text_holds(const Text *text, const char *part);

/* Ends *rest at the separator and returns it. *rest becomes what follows, or NULL if none came. */
char *text_cut(char **rest, char separator);

/* Replaces all that a terminal would obey or garble, other than line feeds, by escapes: \x1b. */
char *text_make_printable(const char *text);
