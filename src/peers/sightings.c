#include "peers/sightings.h"

#include "base/file.h"
#include "base/match.h"
#include "engine/plan.h"
#include "peers/foreign.h"

#include <jansson.h>
#include <string.h>

#define RES64 "(?<res64>[0-9a-f]{16})\\b"
#define PRPLL_LINE "^\\d{8} [\\d:]{8} +(?<p>\\d+) +"

typedef struct {
    const char *pattern; /* With no iteration `k`, it is a result. */
    TestKind kind;
    bool is_unshifted, is_llcl;
} Format;

/* The first that matches counts. */
static const Format formats[] = {
    {"M(?<p>\\d+) Iteration (?<k>\\d+) / \\d+, 0x" RES64, TEST_LL, false, true},
    {"M(?<p>\\d+) PRP Iteration (?<k>\\d+) / \\d+, 0x" RES64, TEST_PRP, false, true},
    /* CUDALucas's table and its classic line. */
    {"\\| *M(?<p>\\d+) +(?<k>\\d+) +0x" RES64, TEST_LL, false, false},
    {"Iteration (?<k>\\d+) / (?<p>\\d+), 0x" RES64, TEST_LL, false, false},
    /* clLucas's progress, then its result and CUDALucas's. */
    {"Iteration (?<k>\\d+) M\\( *(?<p>\\d+) *\\)C, *0x" RES64, TEST_LL, true, false},
    {"^(?!.*PRP).*?M\\( *(?<p>\\d+) *\\)(?:P|C, *0x" RES64
     ") *(?:, *offset *= *(?<shift>\\d+)|, *n *=|$)",
     TEST_LL, true, false},
    /* PRPLL gives a finish time with each LL residue, and otherwise only after an OK. */
    {PRPLL_LINE "(?<k>\\d+) " RES64 " +[\\d.]+ ETA", TEST_LL, true, false},
    {PRPLL_LINE "(?:OK +)?(?<k>\\d+) " RES64 " +\\d", TEST_PRP, true, false},
};

static bool fill_in(Sighting *sighting, TestKind kind, uint64_t p, uint64_t iteration,
                    int64_t shift)
{
    if (p < 2 || p > MAX_EXPONENT || !is_prime((uint32_t)p) || (p == 2 && kind == TEST_PRP) ||
        shift >= (int64_t)p)
        return false;
    const uint32_t total = task_iterations(&(Task){.kind = kind}, (uint32_t)p);
    Residue *residue = &sighting->residue;
    residue->p = (uint32_t)p;
    residue->kind = kind;
    residue->iteration = sighting->is_result ? total : (uint32_t)iteration;
    residue->first_shift =
        shift < 0 ? -1
                  : (int64_t)mersenne_shift_before((uint32_t)shift, residue->iteration, residue->p);
    return sighting->is_result || (iteration >= 1 && iteration <= total);
}

static bool from_match(Sighting *sighting, const Format *format, const GMatchInfo *match)
{
    sighting->is_result = !match_has(match, "k");
    sighting->is_llcl = format->is_llcl;
    sighting->residue.res64 = match_number(match, "res64", 16);
    const int64_t shift = match_has(match, "shift")
                              ? (int64_t)MIN(match_number(match, "shift", 10), UINT32_MAX)
                          : format->is_unshifted ? 0
                                                 : -1;
    return fill_in(sighting, format->kind, match_number(match, "p", 10),
                   match_number(match, "k", 10), shift);
}

/* Some programs put their numbers in quotes. */
static int64_t json_count(const json_t *object, const char *key, int64_t otherwise)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value)  ? json_integer_value(value)
           : json_is_string(value) ? g_ascii_strtoll(json_string_value(value), NULL, 10)
                                   : otherwise;
}

static bool json_is(const json_t *object, const char *key, const char *text)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value && g_ascii_strcasecmp(value, text) == 0;
}

/* Prime95 leaves out the residue of a prime. */
static bool json_res64(const json_t *result, TestKind kind, uint64_t *res64)
{
    const char *text = json_string_value(json_object_get(result, "res64"));
    guint64 value = kind == TEST_PRP;
    const bool is_known =
        text ? strlen(text) == 16 &&
                   g_ascii_string_to_unsigned(text, 16, 0, UINT64_MAX, &value, NULL)
             : json_is(result, "status", "P") && !json_object_get(result, "known-factors");
    *res64 = value;
    return is_known;
}

static bool from_result(Sighting *sighting, const json_t *result)
{
    const TestKind kind = json_is(result, "worktype", "LL") ? TEST_LL : TEST_PRP;
    Residue *residue = &sighting->residue;
    sighting->is_result = true;
    sighting->is_llcl = json_is(json_object_get(result, "program"), "name", "llcl");
    residue->imported = (uint32_t)json_count(result, "imported-iteration", 0);
    if (!json_res64(result, kind, &residue->res64) ||
        !fill_in(sighting, kind, (uint64_t)json_count(result, "exponent", 0), 0,
                 json_count(result, "shift-count", 0)))
        return false;
    if (kind == TEST_LL)
        return true;
    const uint32_t p = residue->p;
    const uint32_t places[] = {PRP_TYPE_1(p), PRP_TYPE_2(p), p, p - 1, PRP_TYPE_1(p)};
    const int64_t type =
        json_object_get(result, "res64") ? json_count(result, "residue-type", 1) : 1;
    /* With known factors, the other types are residues modulo the cofactor. */
    if (type < 1 || type > 5 || (type != 5 && json_object_get(result, "known-factors")))
        return false;
    residue->iteration = places[type - 1];
    return true;
}

static bool is_test(const json_t *result)
{
    return json_is(result, "worktype", "LL") || json_is(result, "worktype", "PRP-3");
}

bool sighting_from_json(Sighting *sighting, const char *line)
{
    json_auto_t *result = json_loads(line, JSON_DISABLE_EOF_CHECK, NULL);
    return is_test(result) && from_result(sighting, result);
}

static bool parse_line(Sighting *sighting, const char *line, const GPtrArray *regexes)
{
    if (strchr(line, '{'))
        return sighting_from_json(sighting, strchr(line, '{'));
    for (unsigned i = 0; i < regexes->len; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(regexes->pdata[i], line, 0, &match))
            return from_match(sighting, &formats[i], match);
    }
    return false;
}

static bool looks_like_result(const char *line)
{
    return (g_str_has_prefix(line, "M( ") && !strstr(line, "PRP")) ||
           (*line == '|' && strstr(line, " 0x")) ||
           (*line == '{' && (strstr(line, "\"LL\"") || strstr(line, "\"PRP-3\"")));
}

static void parse_text(GArray *sightings, const Text *text, const char *path, NoticeFunction notice)
{
    g_autoptr(GPtrArray) regexes = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        g_ptr_array_add(regexes,
                        g_regex_new(formats[i].pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL));
    g_auto(TextLine) line = {0};
    while (text_next_line(text, &line)) {
        Sighting sighting = {.path = path, .line = line.number};
        if (parse_line(&sighting, line.content->str, regexes))
            g_array_append_val(sightings, sighting);
        else if (notice && looks_like_result(line.content->str))
            notify(notice, "%s:%u: skipped: it has no exponent and residue that llcl can compare",
                   path, line.number);
    }
}

bool sightings_read(GArray *sightings, const char *path, NoticeFunction notice, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, FOREIGN_MAX_BYTES, error);
    if (!bytes)
        return false;
    g_autofree char *name = g_path_get_basename(path);
    g_auto(Foreign) foreign;
    g_autoptr(GError) failure = NULL;
    if (foreign_decode(&foreign, bytes, name, &failure)) {
        g_array_append_vals(sightings,
                            &(Sighting){.residue = foreign_residue(&foreign), .path = path}, 1);
        return true;
    }
    if (foreign.program)
        return fail(error, LLCL_ERROR_USAGE, "%s is a checkpoint of %s, but %s", path,
                    foreign.program, failure->message);
    g_autoptr(Checkpoint) own = checkpoint_decode(bytes, NULL);
    if (own && own->task.kind != TEST_CERT) {
        g_array_append_vals(
            sightings, &(Sighting){.residue = residue_of(own), .path = path, .is_llcl = true}, 1);
        return true;
    }
    g_autoptr(Text) text = text_decode(bytes, path, error);
    if (text)
        parse_text(sightings, text, path, notice);
    return text;
}

static int compare_places(const void *first, const void *second)
{
    const Residue *a = &((const Sighting *)first)->residue,
                  *b = &((const Sighting *)second)->residue;
    const int64_t difference = a->p != b->p         ? (int64_t)a->p - b->p
                               : a->kind != b->kind ? (int64_t)a->kind - b->kind
                                                    : (int64_t)a->iteration - b->iteration;
    return (difference > 0) - (difference < 0);
}

/* The sort is stable, so lines of one file at one place stay together and in order. */
void sightings_sort(GArray *sightings)
{
    g_array_sort(sightings, compare_places);
    Sighting *all = (Sighting *)sightings->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < sightings->len; i++)
        if (all[i].is_result || i + 1 == sightings->len || all[i + 1].is_result ||
            all[i + 1].path != all[i].path || compare_places(&all[i], &all[i + 1]) != 0)
            all[kept++] = all[i];
    g_array_set_size(sightings, kept);
}

static unsigned count_before(const GArray *sightings, Residue place)
{
    unsigned low = 0;
    for (unsigned high = sightings->len; low < high;) {
        const unsigned middle = (low + high) / 2;
        if (compare_places(&g_array_index(sightings, Sighting, middle),
                           &(Sighting){.residue = place}) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

SightingRange sightings_of(const GArray *sightings, uint32_t p, TestKind kind)
{
    return (SightingRange){
        count_before(sightings, (Residue){.p = p, .kind = kind}),
        count_before(sightings, (Residue){.p = p, .kind = kind, .iteration = UINT32_MAX})};
}
