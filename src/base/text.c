#include "base/text.h"

#include <string.h>

#define BYTE_ORDER_MARK "\uFEFF"

/* In every Windows code page of one byte a character. */
#define NO_BREAK_SPACE '\xa0'

/* Naming the byte order keeps the mark in the text, so that it is written back as it was. */
static const char *marked_charset(const char *data, size_t size)
{
    static const struct {
        const char *charset, *mark;
        size_t size;
    } marks[] = {{"UTF-32LE", "\xff\xfe\0\0", 4},
                 {"UTF-32BE", "\0\0\xfe\xff", 4},
                 {"UTF-16LE", "\xff\xfe", 2},
                 {"UTF-16BE", "\xfe\xff", 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (size >= marks[i].size && memcmp(data, marks[i].mark, marks[i].size) == 0)
            return marks[i].charset;
    return NULL;
}

Text *text_decode(GBytes *bytes, const char *name, GError **error)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size), *charset = marked_charset(data, size);
    g_autofree char *converted =
        charset ? g_convert(data, (gssize)size, "UTF-8", charset, NULL, &size, NULL) : NULL;
    if (charset && !converted) {
        fail(error, LLCL_ERROR_USAGE,
             "%s starts as %s, but is not that throughout; save it as UTF-8", name, charset);
        return NULL;
    }
    GString *string = g_string_new_len(charset ? converted : data, (gssize)size);
    Text *text = g_new(Text, 1);
    *text = (Text){string, charset, strstr(string->str, "\r\n") ? "\r\n" : "\n"};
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

GBytes *text_encode(const Text *text, const GString *string)
{
    if (!text->charset)
        return g_bytes_new(string->str, string->len);
    /* Unlike g_utf8_make_valid, this keeps zeros. */
    g_autoptr(GString) valid = g_string_sized_new(string->len);
    for (const char *place = string->str, *end = place + string->len; place < end;) {
        const size_t size = character_size(place, end);
        g_string_append_len(valid, size ? place : "?", (gssize)MAX(size, 1));
        place += MAX(size, 1);
    }
    size_t size;
    char *data =
        g_convert(valid->str, (gssize)valid->len, text->charset, "UTF-8", NULL, &size, NULL);
    return g_bytes_new_take(data, size);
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
    place += place < end && *place == '\r';
    place += place < end && *place == '\n';
    line->end = (size_t)(place - string);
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
    return string->len && !g_str_equal(string->str, BYTE_ORDER_MARK) &&
           string->str[string->len - 1] != '\n' && string->str[string->len - 1] != '\r';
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
