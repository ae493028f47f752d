#include "store/result.h"

#include "base/file.h"
#include "math/proof_layout.h"
#include "store/lock.h"

#include <string.h>

/* Prime95's saturating counters. */
static uint32_t error_code(ErrorCounts errors)
{
    return MIN(errors.jacobi, 15U) << 4 | MIN(errors.roundoff, 63U) << 8 |
           MIN(errors.stuck, 1U) << 14 | MIN(errors.device, 15U) << 16 |
           MIN(errors.gerbicz, 15U) << 20 | MIN(errors.repeated, 63U) << 24;
}

/* The low bytes of a number, the most significant first. */
static json_t *hex_string(mpz_srcptr number, unsigned bytes)
{
    g_autoptr(GString) hex = g_string_new(NULL);
    for (unsigned i = bytes; i-- > 0;)
        g_string_append_printf(hex, "%02X", (uint8_t)(mpz_getlimbn(number, i / 8) >> i % 8 * 8));
    return json_string(hex->str);
}

static json_t *factor_list(const char *factors)
{
    g_auto(GStrv) items = g_strsplit(factors, ",", 0);
    json_t *list = json_array();
    for (char **item = items; *item; item++)
        json_array_append_new(list, json_string(*item));
    return list;
}

static json_t *prp_keys(const Task *task, const Finding *finding)
{
    json_t *proof = finding->proof.power
                        ? json_pack("{si si si ss}", "version", 2, "power", finding->proof.power,
                                    "hashsize", 64, "md5", finding->proof.md5)
                        : NULL;
    return json_pack("{si so so* so*}", "residue-type", finding->residue_type, "res2048",
                     hex_string(finding->residue, 256), "known-factors",
                     task->factors ? factor_list(task->factors) : NULL, "proof", proof);
}

static json_t *outcome_keys(const Checkpoint *final, const Finding *finding)
{
    if (finding->is_hashed) {
        const ProofHash hash = proof_hash(NULL, finding->residue, final->p);
        g_auto(Number) number;
        mpz_init(number);
        mersenne_import(number, hash.bytes, 8 * sizeof hash.bytes);
        return json_pack("{ss sI so sI}", "worktype", finding->worktype, "exponent",
                         (json_int_t) final->p, "sha3-hash", hex_string(number, sizeof hash.bytes),
                         "squarings", (json_int_t) final->task.squarings);
    }
    json_t *keys = json_pack("{ss sI ss so}", "status", finding->is_prime ? "P" : "C", "exponent",
                             (json_int_t) final->p, "worktype", finding->worktype, "res64",
                             hex_string(finding->residue, 8));
    if (finding->residue_type)
        json_object_update_new(keys, prp_keys(&final->task, finding));
    return keys;
}

static json_t *unless_zero(uint32_t value)
{
    return value ? json_integer(value) : NULL;
}

char *result_format(const Checkpoint *final, const Finding *finding)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *timestamp = g_date_time_format(now, "%Y-%m-%d %H:%M:%S");
    g_autofree char *code = g_strdup_printf("%08X", error_code(final->errors));
    json_auto_t *result = outcome_keys(final, finding);
    json_object_update_new(
        result,
        json_pack("{so* sI ss s{sI sI} so* s{ss ss} ss ss* ss* ss*}", "fft-length",
                  unless_zero(final->length), "shift-count", (json_int_t) final->shift,
                  "error-code", code, "errors", "Roundoff", (json_int_t) final->errors.roundoff,
                  finding->check, (json_int_t)finding->check_errors, "imported-iteration",
                  unless_zero(final->imported), "program", "name", "llcl", "version", LLCL_VERSION,
                  "timestamp", timestamp, "user", finding->user, "computer", finding->computer,
                  "aid", *final->task.aid ? final->task.aid : NULL));
    return json_dumps(result, JSON_ENSURE_ASCII);
}

char *result_field(const char *line, const char *key)
{
    json_auto_t *result = json_loads(line, 0, NULL);
    const char *text = json_string_value(json_object_get(result, key));
    return g_strdup(text ? text : "");
}

bool result_is_prime(const char *line)
{
    g_autofree char *status = result_field(line, "status");
    return g_str_equal(status, "P");
}

ProofRecord result_proof(const char *line)
{
    json_auto_t *result = json_loads(line, 0, NULL);
    ProofRecord record = {0};
    const char *md5;
    if (json_unpack(result, "{s{si ss}}", "proof", "power", &record.power, "md5", &md5))
        return (ProofRecord){0};
    g_strlcpy(record.md5, md5, sizeof record.md5);
    return record;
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
