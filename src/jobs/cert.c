#include "jobs/cert.h"

#include "base/file.h"
#include "jobs/gerbicz.h"
#include "math/proof_layout.h"

#include <glib/gstdio.h>
#include <inttypes.h>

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

static void conclude(Finding *finding, Ending ending)
{
    finding->worktype = "Cert";
    finding->check = "gerbicz";
    finding->check_errors = ending.final->errors.gerbicz;
    finding->is_hashed = true;
}

const JobKind cert_kind = {.squaring = &gerbicz_squaring,
                           .tail = 1,
                           .start = start,
                           .is_start = is_start,
                           .is_possible = gerbicz_is_possible,
                           .conclude = conclude};

void cert_delete_start(const char *dir, const Checkpoint *final)
{
    g_autoptr(Checkpoint) first = checkpoint_new(&(Checkpoint){.p = final->p});
    g_autofree char *path = cert_path(dir, final->p);
    if (start(first, dir, NULL) &&
        (!*final->start_hash || g_str_equal(first->start_hash, final->start_hash)))
        g_unlink(path);
}
