#include "driver/jacobi.h"

#include "driver/ll.h"

static void clear(void *data)
{
    JacobiJob *job = data;
    checkpoint_unref(job->state);
    mpz_clear(job->factor);
}

void jacobi_release(JacobiJob *job)
{
    g_atomic_rc_box_release_full(job, clear);
}

static void *check(void *data)
{
    JacobiJob *job = data;
    job->passed = ll_check_jacobi(job->state, job->factor);
    g_atomic_int_set(&job->done, true);
    jacobi_release(job);
    return NULL;
}

JacobiJob *jacobi_start(Checkpoint *state)
{
    JacobiJob *job = g_atomic_rc_box_new0(JacobiJob);
    job->state = checkpoint_ref(state);
    mpz_init(job->factor);
    g_thread_unref(g_thread_new("jacobi", check, g_atomic_rc_box_acquire(job)));
    return job;
}

bool jacobi_is_done(JacobiJob *job)
{
    return g_atomic_int_get(&job->done);
}
