#include "jobs/kinds.h"

extern const JobKind ll_kind, prp_kind, cert_kind;

/* A new kind goes last, since a running test posts its kind's place here. */
const JobKind *const job_kinds[] = {&ll_kind, &prp_kind, &cert_kind, NULL};
const int n_job_kinds = G_N_ELEMENTS(job_kinds) - 1;

const JobKind *job_kind_named(const char *name)
{
    const JobKind *const *kind = job_kinds;
    while (*kind && !g_str_equal((*kind)->name, name))
        kind++;
    return *kind;
}
