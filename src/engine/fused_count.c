/* The unit is one point's trip through device memory. */
#include "engine/fused_count.h"

#include "engine/fused_fit.h"

#include <math.h>

/* A warp counts in full even if few of its work-items have a job. Several rounds in a stage, large
 * tiles and many registers all leave less work to hide a wait behind. */
double count_pass(const Pass *pass)
{
    const double points = 2.0 * pass_length(pass) * pass_tiles_together(pass);
    double trips = 1 + 0.05 * (pass->halvings + pass->doubled) + 0.02 * pow(points / 1024, 2) +
                   0.001 * pass->registers + 0.01 * (pass->stages - pass->cached);
    if (pass->numbers.primes && pass->registers)
        trips += 0.01 * fdim(fit_registers_wanted(pass), pass->registers);
    for (unsigned s = 0; s < pass->stages; s++) {
        const StageJobs jobs = pass_stage_jobs(pass, s);
        const double size = pass->radices[s] * pass_job_width(pass, s) / points;
        trips += (0.25 * jobs.warps * WARP + 0.05 * jobs.rounds * pass->threads) * size +
                 0.03 * jobs.rounds;
    }
    return trips;
}

double count_shape(const FusedShape *shape)
{
    static const double launches[] = {
        [FORM_SPLIT] = 1, [FORM_WAITING] = 0.4, [FORM_STREAM] = 0, [FORM_RESIDENT] = -1};
    const double passes = count_pass(&shape->columns) + count_pass(&shape->rows);
    return shape_points(shape) * (passes + 2 * shape->n_middles + launches[shape->form]);
}
