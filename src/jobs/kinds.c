#include "jobs/kind.h"

#include "jobs/cert.h"
#include "jobs/ll.h"
#include "jobs/prp.h"

const JobKind *job_kind(const Task *task)
{
    static const JobKind *const kinds[] = {
        [TEST_LL] = &ll_kind, [TEST_PRP] = &prp_kind, [TEST_CERT] = &cert_kind};
    G_STATIC_ASSERT(G_N_ELEMENTS(kinds) == N_TEST_KINDS);
    return kinds[task->kind];
}

Checkpoint *job_start(uint32_t p, const Task *task, uint32_t shift, const char *dir, GError **error)
{
    g_autoptr(Checkpoint) state = checkpoint_new(&(Checkpoint){p, *task, .shift = shift});
    return job_kind(task)->start(state, dir, error) ? g_steal_pointer(&state) : NULL;
}

bool job_check_saved(const Checkpoint *state, GError **error)
{
    const JobKind *kind = job_kind(&state->task);
    if (state->iteration == 0)
        return kind->is_start(state) ||
               fail(error, LLCL_ERROR_DAMAGED, "it is at iteration 0, with a wrong start value");
    return kind->is_possible(state) ||
           fail(error, LLCL_ERROR_DAMAGED, "its residue is one that no sound test has");
}
