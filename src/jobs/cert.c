/* A Cert: squarings of the value in M<p>.cert, which comes with the assignment. Its result is the
 * hash of the last. */
#include "base/amount.h"
#include "base/file.h"
#include "jobs/gerbicz.h"
#include "jobs/kind.h"
#include "math/proof_layout.h"

#include <glib/gstdio.h>
#include <inttypes.h>

static bool parse(Fields *fields, Job *job, GError **error)
{
    if (!fields_parse_number(fields, job, error))
        return false;
    return (fields->count == 5 && !job->task.factors &&
            amount_parse_count(fields->items[4], 1, job->p, &job->task.squarings, NULL)) ||
           fail(error, LLCL_ERROR_USAGE, "it must end in the number of squarings, from 1 to %u",
                job->p);
}

static char *format(const Job *job)
{
    return g_strdup_printf("1,2,%u,-1,%u", job->p, job->task.squarings);
}

static uint32_t iterations(const Task *task, uint32_t p G_GNUC_UNUSED)
{
    return task->squarings;
}

static char *cert_path(const char *dir, uint32_t p)
{
    g_autofree char *name = g_strdup_printf("M%u.cert", p);
    return g_build_filename(dir, name, NULL);
}

static char *hash_value(const Checkpoint *state)
{
    const ProofHash hash = proof_hash(NULL, state->residue, state->p);
    return g_strdup_printf("%016" PRIx64, proof_challenge(&hash));
}

static bool start(Checkpoint *state, const char *dir, GError **error)
{
    g_autofree char *path = cert_path(dir, state->p);
    g_autoptr(GBytes) bytes =
        file_check_plain(path, error) ? file_read(path, mersenne_bytes(state->p), error) : NULL;
    if (!bytes)
        return false;
    if (g_bytes_get_size(bytes) != mersenne_bytes(state->p) ||
        !mersenne_import(state->residue, g_bytes_get_data(bytes, NULL), state->p) ||
        mpz_sgn(state->residue) == 0)
        return fail(error, LLCL_ERROR_DAMAGED, "%s is not a nonzero residue of M%u in %zu bytes",
                    path, state->p, mersenne_bytes(state->p));
    g_autofree char *hash = hash_value(state);
    g_strlcpy(state->start_hash, hash, sizeof state->start_hash);
    return true;
}

static bool is_start(const Checkpoint *state)
{
    g_autofree char *hash = hash_value(state);
    return !*state->start_hash || g_str_equal(hash, state->start_hash);
}

/* The hash is written as a number, so from its last byte. */
static json_t *conclude(Ending ending)
{
    Checkpoint *final = ending.final;
    const ProofHash hash = proof_hash(NULL, final->residue, final->p);
    for (size_t i = 0; i < sizeof hash.bytes; i++)
        g_snprintf(final->result.hash + 2 * i, 3, "%02X", hash.bytes[sizeof hash.bytes - 1 - i]);
    return json_pack("{ss sI ss sI}", "worktype", "Cert", "exponent", (json_int_t) final->p,
                     "sha3-hash", final->result.hash, "squarings",
                     (json_int_t) final->task.squarings);
}

static Summary summarise(const Checkpoint *final)
{
    return (Summary){g_strdup_printf("M%u Cert: %u squarings give the hash %s", final->p,
                                     final->task.squarings, final->result.hash),
                     json_pack("{ss sI ss ss}", "type", "result", "exponent", (json_int_t) final->p,
                               "worktype", "Cert", "sha3-hash", final->result.hash)};
}

/* The file stays if it no longer holds this Cert's start value. */
static void clean_up(const char *dir, const Checkpoint *final)
{
    g_autoptr(Checkpoint) first = checkpoint_new(&(Checkpoint){.p = final->p});
    g_autofree char *path = cert_path(dir, final->p);
    if (start(first, dir, NULL) &&
        (!*final->start_hash || g_str_equal(first->start_hash, final->start_hash)))
        g_unlink(path);
}

/* A Cert is urgent since it is short, and others wait for it. */
const JobKind cert_kind = {.name = "Cert",
                           .worktype = "Cert",
                           .prefix = "cert",
                           .label = " Cert",
                           .keywords = {"Cert"},
                           .squaring = &gerbicz_squaring,
                           .tail = 1,
                           .has_base_3 = true,
                           .is_urgent = true,
                           .parse = parse,
                           .format = format,
                           .iterations = iterations,
                           .start = start,
                           .start_path = cert_path,
                           .is_start = is_start,
                           .is_possible = gerbicz_is_possible,
                           .conclude = conclude,
                           .summarise = summarise,
                           .clean_up = clean_up};
