#include "peers/json_line.h"

#include "jobs/kinds.h"
#include "store/result.h"

#include <string.h>

/* Some programs put their numbers in quotes. Returns -1 for none. */
static int64_t count_of(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    gint64 count = json_is_integer(value) ? json_integer_value(value) : -1;
    if (json_is_string(value))
        g_ascii_string_to_signed(json_string_value(value), 10, 0, INT64_MAX, &count, NULL);
    return MAX(count, -1);
}

static bool has_text(const json_t *object, const char *key, const char *text)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value && g_ascii_strcasecmp(value, text) == 0;
}

static const JobKind *find_test(const json_t *object, bool is_output)
{
    for (const JobKind *const *kind = job_kinds; *kind; kind++)
        if ((*kind)->prime_name &&
            has_text(object, "worktype", is_output ? (*kind)->name : (*kind)->worktype))
            return *kind;
    return NULL;
}

bool json_line_read(PeerResidue *peer, const char *line, unsigned assumed_type, bool *is_unsure)
{
    json_auto_t *object = json_loads(line, JSON_DISABLE_EOF_CHECK, NULL);
    const bool is_output = json_object_get(object, "type");
    const JobKind *kind = find_test(object, is_output);
    if (!kind)
        return false;
    const char *res64 = json_string_value(json_object_get(object, "res64"));
    guint64 value = 0;
    if (res64 && (strlen(res64) != 16 ||
                  !g_ascii_string_to_unsigned(res64, 16, 0, UINT64_MAX, &value, NULL)))
        return false;
    const int64_t iteration = count_of(object, "iteration"),
                  type = count_of(object, "residue-type");
    const int64_t shift = MAX(count_of(object, "shift-count"), count_of(object, "offset"));
    g_autofree char *factors = result_known_factors(object);
    peer->is_result = iteration < 0;
    /* For PRP, `prime` is about M, or in release 0.1.0 about a cofactor that it does not name. */
    const json_t *flag =
        json_object_get(object, kind->has_residue_types ? "probable-prime" : "prime");
    peer->is_prime = has_text(object, "status", "P") || json_is_true(flag);
    peer->has_verdict = peer->is_result &&
                        (peer->is_prime || has_text(object, "status", "C") || json_is_false(flag));
    peer->factors = g_intern_string(factors);
    peer->is_llcl = is_output || has_text(json_object_get(object, "program"), "name", "llcl");
    peer->residue.imported = (uint32_t)CLAMP(count_of(object, "imported-iteration"), 0, UINT32_MAX);
    *is_unsure = kind->has_residue_types && peer->is_result && res64 && type < 0;
    return peer_residue_place(peer, (Statement){kind, (uint64_t)count_of(object, "exponent"),
                                                (uint64_t)iteration, value, res64, shift,
                                                type >= 0 ? type
                                                : factors ? 5
                                                          : assumed_type});
}
