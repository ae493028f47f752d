#include "base/text.h"

#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <uchardet.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\uFEFF"

/* Naming the byte order keeps the mark in the text, so that it is written back as it was. */
static char *name_charset(const char *data, size_t size)
{
    uchardet_t detector = uchardet_new();
    uchardet_handle_data(detector, data, size);
    uchardet_data_end(detector);
    const char *name = uchardet_get_charset(detector);
    char *charset = g_str_equal(name, "UTF-16") || g_str_equal(name, "UTF-32")
                        ? g_strconcat(name, *data == '\xff' ? "LE" : "BE", NULL)
                        : g_strdup(*name && !g_str_equal(name, "ASCII") ? name : "UTF-8");
    uchardet_delete(detector);
    return charset;
}

Text *text_decode(GBytes *bytes, const char *name, GError **error)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    data = size ? data : "";
    g_autofree char *charset = name_charset(data, size);
    g_autofree char *converted = g_convert(data, (gssize)size, "UTF-8", charset, NULL, &size, NULL);
    if (!converted) {
        fail(error, LLCL_ERROR_USAGE, "%s is not text that llcl can read; save it as UTF-8", name);
        return NULL;
    }
    Text *text = g_new(Text, 1);
    *text = (Text){g_string_new_len(converted, (gssize)size), g_steal_pointer(&charset),
                   strstr(converted, "\r\n") ? "\r\n" : "\n", g_bytes_get_size(bytes)};
    return text;
}

Text *text_read(const char *path, size_t max_bytes, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, max_bytes, error);
    return bytes ? text_decode(bytes, path, error) : NULL;
}

Text *text_read_optional(const char *path, size_t max_bytes, GError **error)
{
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    return access(path, F_OK) != 0 && errno == ENOENT ? text_decode(nothing, path, error)
                                                      : text_read(path, max_bytes, error);
}

void text_free(Text *text)
{
    g_string_free(text->string, true);
    g_free(text->charset);
    g_free(text);
}

GBytes *text_encode(const Text *text, const GString *string, GError **error)
{
    size_t size;
    char *data = g_convert_with_fallback(string->str, (gssize)string->len, text->charset, "UTF-8",
                                         "?", NULL, &size, NULL);
    if (data)
        return g_bytes_new_take(data, size);
    fail(error, LLCL_ERROR_FILE, "cannot write text as %s", text->charset);
    return NULL;
}

/* Zeros come from a power cut, or from PowerShell's `>>` on a file that is not UTF-16. */
static void add_character(GString *content, const char *character, size_t size)
{
    const gunichar code = g_utf8_get_char(character);
    if (g_unichar_isspace(code))
        g_string_append_len(content, " ", content->len > 0);
    else if (!g_unichar_iscntrl(code) && g_unichar_type(code) != G_UNICODE_FORMAT)
        g_string_append_len(content, character, (gssize)size);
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
    for (const char *next; place < end && *place != '\n' && *place != '\r'; place = next) {
        next = g_utf8_next_char(place);
        if (g_ascii_isgraph(*place))
            g_string_append_c(content, *place);
        else
            add_character(content, place, (size_t)(next - place));
    }
    while (content->len && content->str[content->len - 1] == ' ')
        g_string_truncate(content, content->len - 1);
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
