#include "store/result.h"

#include "base/file.h"
#include "store/lock.h"

#include <string.h>

/* Prime95's saturating counters. */
static uint32_t error_code(ErrorCounts errors)
{
    return MIN(errors.jacobi, 15U) << 4 | MIN(errors.roundoff, 63U) << 8 |
           MIN(errors.stuck, 1U) << 14 | MIN(errors.device, 15U) << 16 |
           MIN(errors.gerbicz, 15U) << 20 | MIN(errors.repeated, 63U) << 24;
}

static json_t *unless_zero(uint32_t value)
{
    return value ? json_integer(value) : NULL;
}

char *result_format(const Checkpoint *final, json_t *keys, const char *user, const char *computer)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *timestamp = g_date_time_format(now, "%Y-%m-%d %H:%M:%S");
    g_autofree char *code = g_strdup_printf("%08X", error_code(final->errors));
    const bool has_jacobi = final->task.kind->passes_jacobi;
    json_auto_t *result = keys;
    json_object_update_new(
        result, json_pack("{so* sI ss s{sI sI} so* s{ss ss} ss ss* ss* ss*}", "fft-length",
                          unless_zero(final->length), "shift-count", (json_int_t) final->shift,
                          "error-code", code, "errors", "Roundoff",
                          (json_int_t) final->errors.roundoff, has_jacobi ? "Jacobi" : "gerbicz",
                          (json_int_t)(has_jacobi ? final->errors.jacobi : final->errors.gerbicz),
                          "imported-iteration", unless_zero(final->imported), "program", "name",
                          "llcl", "version", LLCL_VERSION, "timestamp", timestamp, "user", user,
                          "computer", computer, "aid", *final->task.aid ? final->task.aid : NULL));
    return json_dumps(result, JSON_ENSURE_ASCII);
}

Result result_parse(const char *line)
{
    json_auto_t *keys = json_loads(line, 0, NULL);
    const char *status = "", *res64 = "", *hash = "", *md5 = "";
    Result result = {0};
    json_unpack(keys, "{s?s s?s s?s s?{ss si}}", "status", &status, "res64", &res64, "sha3-hash",
                &hash, "proof", "md5", &md5, "power", &result.proof.power);
    result.is_prime = g_str_equal(status, "P");
    result.res64 = g_ascii_strtoull(res64, NULL, 16);
    g_strlcpy(result.hash, hash, sizeof result.hash);
    g_strlcpy(result.proof.md5, md5, sizeof result.proof.md5);
    return result;
}

static void add_factor(GString *factors, const json_t *factor)
{
    g_autofree char *text = json_is_string(factor) ? g_strescape(json_string_value(factor), NULL)
                                                   : json_dumps(factor, JSON_ENCODE_ANY);
    if (*text)
        g_string_append_printf(factors, "%s%s", factors->len ? "," : "", text);
}

/* Older programs give one string in place of a list. */
char *result_known_factors(const json_t *result)
{
    const json_t *known = json_object_get(result, "known-factors");
    GString *factors = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(known); i++)
        add_factor(factors, json_array_get(known, i));
    if (json_is_string(known) || json_is_integer(known))
        add_factor(factors, known);
    return g_string_free(factors, factors->len == 0);
}

Text *result_read_file(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_read_kept(path, G_MAXSSIZE, error);
    return bytes ? text_decode(bytes) : NULL;
}

char *result_read_lines(const char *path, GPtrArray *lines, GError **error)
{
    g_autoptr(GBytes) bytes = file_read_kept(path, G_MAXSSIZE, error);
    if (!bytes)
        return NULL;
    /* A file that starts with a result has no mark of an encoding. */
    if (*(const char *)g_bytes_get_data(bytes, NULL) != '{') {
        g_autoptr(Text) text = text_decode(bytes);
        g_bytes_unref(bytes);
        bytes = g_bytes_new(text->string->str, text->string->len + 1);
    }
    size_t size;
    char *data = g_bytes_unref_to_data(g_steal_pointer(&bytes), &size);
    for (char *line = data, *end; line < data + size; line = end + 1) {
        end = line + strcspn(line, "\r\n");
        *end = '\0';
        line += g_str_has_prefix(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
        g_ptr_array_add(lines, g_strchomp(line + strspn(line, " \t")));
    }
    return data;
}

bool result_is_recorded(const char *path, const char *line)
{
    g_autoptr(Text) text = result_read_file(path, NULL);
    return text && text_holds(text, line);
}

/* What must be appended for the file to hold the line: nothing, the rest of it where a crash cut it
 * short, or all of it on a line of its own. */
static GString *missing_text(const Text *text, const char *line)
{
    const char *contents = text->string->str;
    const size_t size = text->string->len;
    const char *tail = contents + size;
    while (tail > contents && tail[-1] != '\n')
        tail--;
    const size_t tail_size = size - (size_t)(tail - contents);
    GString *missing = g_string_new(NULL);
    if (tail_size && tail_size <= strlen(line) && memcmp(tail, line, tail_size) == 0)
        g_string_printf(missing, "%s%s", line + tail_size, text->newline);
    else if (!text_holds(text, line))
        g_string_printf(missing, "%s%s%s", text_is_open(text) ? text->newline : "", line,
                        text->newline);
    return missing;
}

/* AutoPrimeNet watches the file itself, so it is never replaced. */
bool result_append(const char *path, const char *line, GError **error)
{
    g_autoptr(Lock) lock = lock_try(path, error);
    g_autoptr(Text) text = lock ? result_read_file(path, error) : NULL;
    if (!text)
        return false;
    g_autoptr(GString) missing = missing_text(text, line);
    g_autoptr(GBytes) bytes = text_encode_addition(text, missing);
    return file_append(path, bytes, true, error);
}
