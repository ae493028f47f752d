#include "support.h"

#include "base/file.h"

void support_init(int *argc, char ***argv)
{
    g_test_init(argc, argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
}

const char *support_dir(void)
{
    g_assert_cmpint(g_mkdir_with_parents(g_get_user_data_dir(), 0700), ==, 0);
    return g_get_user_data_dir();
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
