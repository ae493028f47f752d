#include "base/text.h"

#include <stdint.h>
#include <string.h>

/* In every Windows code page of one byte a character. */
#define NO_BREAK_SPACE '\xa0'

/* Naming the byte order keeps the mark in the text, so that it is written back as it was. */
typedef struct {
    const char *charset, *mark, *line_feed;
    size_t unit; /* The bytes of each of those two. */
} WideForm;

static const WideForm *marked_form(const GString *file)
{
    static const WideForm forms[] = {{"UTF-32LE", "\xff\xfe\0\0", "\n\0\0\0", 4},
                                     {"UTF-32BE", "\0\0\xfe\xff", "\0\0\0\n", 4},
                                     {"UTF-16LE", "\xff\xfe", "\n\0", 2},
                                     {"UTF-16BE", "\xfe\xff", "\0\n", 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (file->len >= forms[i].unit && memcmp(file->str, forms[i].mark, forms[i].unit) == 0)
            return &forms[i];
    return NULL;
}

/* A wide line end has a zero byte, as has every wide ASCII character. */
static bool is_plain_line(const GString *file, size_t start)
{
    const size_t stop = start + strcspn(file->str + start, "\n");
    return file->str[stop] == '\n' && (stop + 1 == file->len || file->str[stop + 1]);
}

/* The bytes before the first line that is plain, or not valid in that form. */
static size_t wide_bytes(const GString *file, const WideForm *form)
{
    size_t valid = 0, start = form->unit, place = start;
    g_free(g_convert(file->str, (gssize)file->len, "UTF-8", form->charset, &valid, NULL, NULL));
    for (; place < valid && !(place == start && is_plain_line(file, start)); place += form->unit)
        if (memcmp(file->str + place, form->line_feed, form->unit) == 0)
            start = place + form->unit;
    return place == file->len ? place : start;
}

static void add_converted(GString *string, const char *to, const char *from, const char *part,
                          size_t size)
{
    g_autofree char *converted = g_convert(part, (gssize)size, to, from, NULL, &size, NULL);
    g_assert(converted);
    g_string_append_len(string, converted, (gssize)size);
}

Text *text_decode(GBytes *bytes)
{
    const size_t size = g_bytes_get_size(bytes);
    Text *text = g_new(Text, 1);
    *text = (Text){.string = g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)size),
                   .file_bytes = size};
    const WideForm *form = marked_form(text->string);
    if (form) {
        g_autoptr(GString) file = text->string;
        const size_t wide = wide_bytes(file, form);
        text->charset = form->charset;
        text->string = g_string_new(NULL);
        add_converted(text->string, "UTF-8", form->charset, file->str, wide);
        text->plain_from = wide < size ? text->string->len : SIZE_MAX;
        g_string_append_len(text->string, file->str + wide, (gssize)(size - wide));
    }
    text->newline = strstr(text->string->str, "\r\n") ? "\r\n" : "\n";
    return text;
}

void text_free(Text *text)
{
    g_string_free(text->string, true);
    g_free(text);
}

/* The bytes of the UTF-8 character at `place`, or 0 if there is none. */
static size_t character_size(const char *place, const char *end)
{
    return !*place || g_unichar_validate(g_utf8_get_char_validated(place, end - place))
               ? (size_t)(g_utf8_next_char(place) - place)
               : 0;
}

bool text_ends_converted(const Text *text)
{
    return text->plain_from == SIZE_MAX;
}

void text_encode(GString *bytes, const Text *text, size_t place, const char *part, size_t size)
{
    const size_t wide = place < text->plain_from ? MIN(size, text->plain_from - place) : 0;
    if (wide)
        add_converted(bytes, text->charset, "UTF-8", part, wide);
    g_string_append_len(bytes, part + wide, (gssize)(size - wide));
}

GBytes *text_encode_addition(const Text *text, const GString *added)
{
    GString *bytes = g_string_new(NULL);
    text_encode(bytes, text, text->string->len, added->str, added->len);
    return g_string_free_to_bytes(bytes);
}

/* Returns the bytes taken. Zeros come from a power cut, or from PowerShell's `>>` on a file that is
 * not UTF-16. What follows a byte beyond ASCII may be part of a word there, and stays. */
static size_t add_character(GString *content, const char *place, const char *end)
{
    /* A terminal's colours, in a log that was captured from one. */
    const size_t code_size =
        place[0] == '\033' && place[1] == '[' ? 2 + strspn(place + 2, "0123456789;") : 0;
    if (code_size && (place[code_size] == 'm' || place[code_size] == 'K'))
        return code_size + 1;
    const size_t size = character_size(place, end);
    const bool is_in_word = content->len && (content->str[content->len - 1] & 0x80);
    const gunichar code = size                                      ? g_utf8_get_char(place)
                          : *place == NO_BREAK_SPACE && !is_in_word ? ' '
                                                                    : '?';
    if (g_unichar_isspace(code))
        g_string_append_len(content, " ", content->len > 0);
    else if (!g_unichar_iscntrl(code) && (is_in_word || g_unichar_type(code) != G_UNICODE_FORMAT))
        g_string_append_len(content, place, (gssize)MAX(size, 1));
    return MAX(size, 1);
}

/* In UTF-16 with no mark, each character has a zero byte: before it if the line starts with one,
 * and otherwise after it. Those of a line end must go where their line goes. */
static const char *skip_line_end(const char *start, const char *place, const char *end)
{
    if (place == end)
        return end;
    const char *next = place + 1 + (place + 1 < end && !place[1]);
    place = *place == '\r' && *next == '\n' ? next + 1 : place + 1;
    return place + (place < end && !*place && *start);
}

bool text_next_line(const Text *text, TextLine *line)
{
    const char *string = text->string->str, *end = string + text->string->len;
    if (!line->content) {
        line->content = g_string_new(NULL);
        line->end = g_str_has_prefix(string, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    }
    const char *place = string + line->end;
    if (place >= end)
        return false;
    line->number++;
    line->start = line->end;
    GString *content = g_string_truncate(line->content, 0);
    while (place < end && *place != '\n' && *place != '\r') {
        if (g_ascii_isgraph(*place))
            g_string_append_c(content, *place++);
        else
            place += add_character(content, place, end);
    }
    while (content->len && content->str[content->len - 1] == ' ')
        g_string_truncate(content, content->len - 1);
    line->stop = (size_t)(place - string);
    line->end = (size_t)(skip_line_end(string + line->start, place, end) - string);
    return true;
}

void text_line_clear(TextLine *line)
{
    if (line->content)
        g_string_free(line->content, true);
}

bool text_is_open(const Text *text)
{
    const GString *string = text->string;
    const size_t size = string->len - (string->len > 1 && !string->str[string->len - 1]);
    return size && !g_str_equal(string->str, BYTE_ORDER_MARK) && string->str[size - 1] != '\n' &&
           string->str[size - 1] != '\r';
}

bool text_holds(const Text *text, const char *part)
{
    const char *place = text->string->str, *end = place + text->string->len;
    while (place <= end && !strstr(place, part))
        place += strlen(place) + 1;
    return place <= end;
}

char *text_cut(char **rest, char separator)
{
    char *first = *rest;
    *rest = strchr(first, separator);
    if (*rest)
        *(*rest)++ = '\0';
    return first;
}

char *text_make_printable(const char *text)
{
    GString *printable = g_string_new(NULL);
    for (const char *place = text, *end = text + strlen(text); place < end;) {
        const size_t size = character_size(place, end);
        const bool is_safe = *place == '\n' || (size && g_unichar_isprint(g_utf8_get_char(place)));
        if (is_safe)
            g_string_append_len(printable, place, (gssize)size);
        else
            g_string_append_printf(printable, "\\x%02x", (unsigned char)*place);
        place += is_safe ? size : 1;
    }
    return g_string_free(printable, false);
}
