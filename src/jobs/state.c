#include "jobs/state.h"

#define SUM_MODULUS 4294967291U

uint32_t errors_unexplained(ErrorCounts errors)
{
    const uint32_t all =
        errors.roundoff + errors.jacobi + errors.gerbicz + errors.stuck + errors.device;
    return all - MIN(all, errors.repeated);
}

Checkpoint *checkpoint_new(const Checkpoint *model)
{
    Checkpoint *checkpoint = g_atomic_rc_box_new(Checkpoint);
    *checkpoint = *model;
    checkpoint->ahead = (Ahead){0};
    checkpoint->sum = 0;
    mpz_inits(checkpoint->residue, checkpoint->ahead.residue, checkpoint->ahead.product, NULL);
    checkpoint->result_line = g_strdup(model->result_line);
    return checkpoint;
}

Checkpoint *checkpoint_copy(const Checkpoint *checkpoint)
{
    Checkpoint *copy = checkpoint_new(checkpoint);
    mpz_set(copy->residue, checkpoint->residue);
    copy->sum = checkpoint->sum;
    return copy;
}

Checkpoint *checkpoint_ref(Checkpoint *checkpoint)
{
    return g_atomic_rc_box_acquire(checkpoint);
}

static void clear(void *data)
{
    Checkpoint *checkpoint = data;
    mpz_clears(checkpoint->residue, checkpoint->ahead.residue, checkpoint->ahead.product, NULL);
    g_free(checkpoint->result_line);
}

void checkpoint_unref(Checkpoint *checkpoint)
{
    g_atomic_rc_box_release_full(checkpoint, clear);
}

void checkpoint_assign(Checkpoint **variable, Checkpoint *checkpoint)
{
    Checkpoint *old = *variable;
    *variable = checkpoint ? checkpoint_ref(checkpoint) : NULL;
    if (old)
        checkpoint_unref(old);
}

static uint32_t sum_of(mpz_srcptr residue)
{
    return (uint32_t)mpz_fdiv_ui(residue, SUM_MODULUS) + 1;
}

void checkpoint_take_sum(Checkpoint *checkpoint)
{
    checkpoint->sum = sum_of(checkpoint->residue);
}

bool checkpoint_check_intact(const Checkpoint *checkpoint, GError **error)
{
    return !checkpoint->sum || checkpoint->sum == sum_of(checkpoint->residue) ||
           fail(error, LLCL_ERROR_DEVICE, "the residue of iteration %u has changed in host memory",
                checkpoint->iteration);
}

uint32_t checkpoint_reach(const Checkpoint *checkpoint)
{
    return MAX(checkpoint->iteration, checkpoint->ahead.iteration);
}
