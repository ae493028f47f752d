#include "planning/known.h"

#include "jobs/ll.h"

#include <inttypes.h>

/* The quick ones are from GMP, the thorough ones from GMP or from both CUDALucas and PRPLL. */
const KnownTest known_tests[N_KNOWN_TESTS] = {
    {26981, {1000, 0x639153e7facf9d28}, {10000, 0x79d4268ada2887ae}},
    {1398269, {1000, 0xe634ed58382266b5}, {10000, 0xa4a6d2f0e34629db}},
    {15006227, {1000, 0x6b896fc62a9a7f27}, {1000, 0x6b896fc62a9a7f27}},
    {77232917, {100, 0x3d19da7bf734ad90}, {40000, 0xc8741e926102b951}},
    {332220523, {40, 0x95ddc3393b201b81}, {10000, 0x1a313d709bfa6663}},
};

bool known_check(Plan *plan, KnownResidue known, const char *cache_dir, NoticeFunction notice,
                 GError **error)
{
    g_autoptr(Checkpoint) state =
        job_start(plan->p, &(Task){.kind = &ll_kind}, g_random_int() % plan->p, NULL, NULL);
    g_autoptr(Engine) engine = planning_open(plan, 1, cache_dir, notice, error);
    if (!engine || !engine_write(engine, 0, state->residue, state->shift, error) ||
        !engine_square(engine, 0, LL_ADDEND, known.iteration, error) ||
        !engine_read(engine, 0, state->residue, error))
        return false;
    return mersenne_res64(state->residue) == known.res64 ||
           fail(error, LLCL_ERROR_MISMATCH, "got 0x%016" PRIx64 " in place of 0x%016" PRIx64,
                mersenne_res64(state->residue), known.res64);
}
