#include "driver/start.h"

#include "base/file.h"
#include "driver/ll.h"
#include "driver/prp.h"

char *start_cert_path(const char *dir, uint32_t p)
{
    g_autofree char *name = g_strdup_printf("M%u.cert", p);
    return g_build_filename(dir, name, NULL);
}

static bool read_cert(Checkpoint *state, const char *dir, GError **error)
{
    g_autofree char *path = start_cert_path(dir, state->p);
    g_autoptr(GBytes) bytes = file_read(path, mersenne_bytes(state->p), error);
    return bytes &&
           ((g_bytes_get_size(bytes) == mersenne_bytes(state->p) &&
             mersenne_import(state->residue, g_bytes_get_data(bytes, NULL), state->p) &&
             mpz_sgn(state->residue) != 0) ||
            fail(error, LLCL_ERROR_DAMAGED, "%s is not a nonzero residue of M%u in %zu bytes", path,
                 state->p, mersenne_bytes(state->p)));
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
