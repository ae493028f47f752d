#include "driver/prp.h"

void prp_result_residue(mpz_ptr residue, const Checkpoint *final, const Checkpoint *before)
{
    /* Types 1 to 5 are 3 to the powers M - 1, (M - 1) / 2, M + 1, (M + 1) / 2 and M - 1. */
    const uint32_t type = final->task.residue_type;
    const bool is_halved = type == 2 || type == 4;
    mpz_set(residue, (is_halved ? before : final)->residue);
    for (int thirds = type == 3 || type == 4 ? 0 : is_halved ? 1 : 2; thirds > 0; thirds--)
        mersenne_divide_by_3(residue, final->p);
}
