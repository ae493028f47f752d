/* Text files as people save them: in any encoding, and with any line ends. */
#pragma once

#include "base/error.h"

typedef struct {
    GString *string; /* In UTF-8. A byte order mark is still there, as U+FEFF. */
    char *charset;
    const char *newline; /* The line end that it uses. */
    size_t file_bytes;
} Text;

/* `name` is for messages. */
Text *text_decode(GBytes *bytes, const char *name, GError **error);
Text *text_read(const char *path, size_t max_bytes, GError **error);

/* The same, but a file that is not there is empty. */
Text *text_read_optional(const char *path, size_t max_bytes, GError **error);

void text_free(Text *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Text, text_free)

/* A string in the text's encoding. What came from the text gets back the bytes that it had. */
GBytes *text_encode(const Text *text, const GString *string, GError **error);

typedef struct {
    unsigned number; /* From 1. */
    size_t start,
        end;          /* In the string, with the line end and without the file's byte order mark. */
    GString *content; /* Without white space at the ends, or anything invisible. */
} TextLine;

/* `g_auto(TextLine) line = {0}; while (text_next_line(text, &line)) ...` */
bool text_next_line(const Text *text, TextLine *line);
void text_line_clear(TextLine *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextLine, text_line_clear)

/* Whether the last line lacks its line end. */
bool text_is_open(const Text *text);
