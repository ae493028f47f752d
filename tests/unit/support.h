/* What the unit tests share. */
#pragma once

#include "gpu/device.h"
#include "math/mersenne.h"

void support_init(int *argc, char ***argv);

/* A folder of this test's own, empty at first, and a file in it. */
const char *support_dir(void);
const char *support_path(const char *name);

/* The CPU's OpenCL device, or the one that LLCL_TEST_DEVICE names. */
const GpuDevice *support_device(void);

GBytes *support_read_data(const char *name);

/* The same numbers on every run, unless LLCL_TEST_SEED is set to another. */
uint32_t support_random(uint32_t below);

/* The rows of tests/data/residues.tsv for one kind of test, as KnownRow. */
typedef struct {
    uint32_t p, iteration;
    uint64_t res64;
} KnownRow;
GArray *support_known_rows(const char *test);

#define assert_numbers_equal(a, b) g_assert_cmpint(mpz_cmp(a, b), ==, 0)

/* For a call that returns true or an object on success, and whose last argument is the error. */
#define assert_succeeds(function, ...)                                                             \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_autoptr(GError) unexpected = NULL;                                                       \
        const bool succeeded = function(__VA_ARGS__, &unexpected);                                 \
        g_assert_no_error(unexpected);                                                             \
        g_assert_true(succeeded);                                                                  \
    }                                                                                              \
    G_STMT_END
