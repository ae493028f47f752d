#include "driver/start.h"

#include "base/file.h"
#include "driver/ll.h"
#include "driver/prp.h"
#include "math/proof_layout.h"

#include <glib/gstdio.h>
#include <inttypes.h>

/* A Cert starts from this file, which comes with its assignment. */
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

static bool read_cert(Checkpoint *state, const char *dir, GError **error)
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

Checkpoint *start_state(const TestOptions *options, const Task *task, uint32_t shift,
                        GError **error)
{
    g_autoptr(Checkpoint) state = ll_start(options->p, shift);
    state->task = *task;
    if (task->kind == TEST_PRP)
        mpz_set_ui(state->residue, PRP_BASE);
    return task->kind != TEST_CERT || read_cert(state, options->dir, error)
               ? g_steal_pointer(&state)
               : NULL;
}

static bool is_start(const Checkpoint *state)
{
    if (state->task.kind == TEST_CERT) {
        g_autofree char *hash = hash_value(state);
        return !*state->start_hash || g_str_equal(hash, state->start_hash);
    }
    g_autoptr(Checkpoint) start = start_state(&(TestOptions){.p = state->p}, &state->task, 0, NULL);
    return mpz_cmp(start->residue, state->residue) == 0;
}

bool start_could_lead_to(const Checkpoint *state, GError **error)
{
    if (state->iteration == 0)
        return is_start(state) ||
               fail(error, LLCL_ERROR_DAMAGED, "it is at iteration 0, with a wrong start value");
    return (state->task.kind == TEST_LL ? ll_check_stuck(state, NULL)
                                        : mpz_sgn(state->residue) != 0) ||
           fail(error, LLCL_ERROR_DAMAGED, "its residue is one that no sound test has");
}

void start_delete_cert(const char *dir, const Checkpoint *final)
{
    g_autoptr(Checkpoint) start =
        start_state(&(TestOptions){.p = final->p, .dir = dir}, &final->task, 0, NULL);
    g_autofree char *path = cert_path(dir, final->p);
    if (start && (!*final->start_hash || g_str_equal(start->start_hash, final->start_hash)))
        g_unlink(path);
}
