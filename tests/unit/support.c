#include "support.h"

#include "base/file.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static char *scratch;

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void support_init(int *argc, char ***argv)
{
    g_test_init(argc, argv, NULL);
    scratch = g_dir_make_tmp("llcl-test-XXXXXX", NULL);
    g_assert_nonnull(scratch);
    g_assert_cmpint(atexit(remove_scratch), ==, 0);
}

const char *support_dir(void)
{
    g_autofree char *path = g_build_filename(scratch, g_test_get_path(), NULL);
    g_assert_cmpint(g_mkdir_with_parents(path, 0700), ==, 0);
    return g_intern_string(path);
}

const char *support_path(const char *name)
{
    g_autofree char *path = g_build_filename(support_dir(), name, NULL);
    return g_intern_string(path);
}

const GpuDevice *support_device(void)
{
    static GPtrArray *devices;
    if (!devices)
        devices = gpu_list_devices();
    const char *name = g_getenv("LLCL_TEST_DEVICE");
    const GpuDevice *device = NULL;
    assert_succeeds(gpu_choose_device, devices, name ? name : "cpu", &device);
    if (!device)
        g_error("the tests need an OpenCL driver for the CPU, such as PoCL");
    return device;
}

GBytes *support_read_data(const char *name)
{
    g_autofree char *path = g_test_build_filename(G_TEST_DIST, "data", name, NULL);
    g_autoptr(GError) error = NULL;
    GBytes *bytes = file_read(path, G_MAXSSIZE, &error);
    g_assert_no_error(error);
    return bytes;
}

uint32_t support_random(uint32_t below)
{
    static GRand *generator;
    const char *seed = g_getenv("LLCL_TEST_SEED");
    if (!generator)
        generator = g_rand_new_with_seed(seed ? g_str_hash(seed) : 1);
    return g_rand_int(generator) % below;
}

GArray *support_known_rows(const char *test)
{
    g_autoptr(GBytes) bytes = support_read_data("residues.tsv");
    g_auto(GStrv) lines = g_strsplit(g_bytes_get_data(bytes, NULL), "\n", 0);
    GArray *rows = g_array_new(false, false, sizeof(KnownRow));
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", 0);
        if (g_strcmp0(fields[0], test) != 0)
            continue;
        const KnownRow row = {(uint32_t)g_ascii_strtoull(fields[1], NULL, 10),
                              (uint32_t)g_ascii_strtoull(fields[2], NULL, 10),
                              g_ascii_strtoull(fields[3], NULL, 16)};
        g_array_append_val(rows, row);
    }
    g_assert_cmpuint(rows->len, >, 0);
    return rows;
}
