#include "jobs/kind.h"

uint32_t task_iterations(const Task *task, uint32_t p)
{
    return task->kind->iterations(task, p);
}

uint32_t checkpoint_total(const Checkpoint *state)
{
    return task_iterations(&state->task, state->p);
}

uint32_t job_most_iterations(const JobKind *kind, uint32_t p)
{
    return task_iterations(&(Task){.kind = kind, .squarings = p}, p);
}

Checkpoint *job_start(uint32_t p, const Task *task, uint32_t shift, const char *dir, GError **error)
{
    g_autoptr(Checkpoint) state = checkpoint_new(&(Checkpoint){p, *task, .shift = shift});
    return task->kind->start(state, dir, error) ? g_steal_pointer(&state) : NULL;
}

bool job_check_saved(const Checkpoint *state, GError **error)
{
    const JobKind *kind = state->task.kind;
    if (state->iteration == 0)
        return kind->is_start(state) ||
               fail(error, LLCL_ERROR_DAMAGED, "it is at iteration 0, with a wrong start value");
    return state->is_trimmed || kind->is_possible(state) ||
           fail(error, LLCL_ERROR_DAMAGED, "its residue is one that no sound test has");
}
