/* The checkpoint format, and the folder that holds the files. */
#include "base/file.h"
#include "jobs/ll.h"
#include "jobs/prp.h"
#include "store/folder.h"
#include "store/result.h"
#include "support.h"

#include <string.h>

static Checkpoint *random_checkpoint(uint32_t p, uint32_t iteration)
{
    Checkpoint *checkpoint = checkpoint_new(&(Checkpoint){
        .p = p,
        .task.kind = &ll_kind,
        .iteration = iteration,
        .shift = support_random(p),
        .length = support_random(UINT32_MAX),
        .elapsed_us = (int64_t)support_random(UINT32_MAX) << 20,
        .errors = {1, 2, 3, 4, support_random(UINT32_MAX), 5},
        .plan_changes = {"a \"card\"\n\\ é", support_random(UINT32_MAX), true, support_random(2),
                         support_random(2)},
    });
    mersenne_random(checkpoint->residue, p, support_random(UINT32_MAX));
    if (p % 2 == 0) {
        checkpoint->task =
            (Task){&prp_kind, "00112233445566778899AABBCCDDEEFF", 0, 5, g_intern_string("23,89")};
        checkpoint->ahead.iteration = iteration + 1;
        checkpoint->ahead.block = 1000;
        mersenne_random(checkpoint->ahead.residue, p, support_random(UINT32_MAX));
        mersenne_random(checkpoint->ahead.product, p, support_random(UINT32_MAX));
    }
    return checkpoint;
}

static void test_round_trip(void)
{
    for (uint32_t p = 3; p < 300; p++) {
        g_autoptr(Checkpoint) saved = random_checkpoint(p, support_random(p - 2));
        g_autoptr(GBytes) bytes = checkpoint_encode(saved);
        g_autoptr(Checkpoint) loaded = checkpoint_decode(bytes, NULL);
        g_assert_nonnull(loaded);
        assert_numbers_equal(loaded->residue, saved->residue);
        assert_numbers_equal(loaded->ahead.product, saved->ahead.product);
        g_assert_true(task_is_like(&loaded->task, &saved->task));
        g_assert_cmpuint(loaded->errors.device, ==, saved->errors.device);
        g_assert_cmpstr(loaded->plan_changes.device, ==, saved->plan_changes.device);
        g_autoptr(GBytes) again = checkpoint_encode(loaded);
        g_assert_true(g_bytes_equal(bytes, again));
    }
}

/* Every release must go on reading this file. */
static void test_version_1(void)
{
    g_autoptr(GBytes) bytes = support_read_data("version-1/ll-0000005000.ckpt");
    g_autoptr(Checkpoint) checkpoint = checkpoint_decode(bytes, NULL);
    g_assert_nonnull(checkpoint);
    g_assert_cmpuint(checkpoint->p, ==, 10007);
    g_assert_cmpuint(checkpoint->iteration, ==, 5000);
    g_assert_cmpuint(checkpoint->shift, ==, 2656);
    g_assert_cmphex(mersenne_res64(checkpoint->residue), ==, 0x2c71580bab930534);
}

static void assert_damaged(const void *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    g_assert_null(checkpoint_decode(bytes, &error));
    g_assert_error(error, LLCL_ERROR, LLCL_ERROR_DAMAGED);
}

static void test_any_damage_shows(void)
{
    g_autoptr(Checkpoint) checkpoint = random_checkpoint(521, 100);
    size_t size;
    g_autofree uint8_t *data = g_bytes_unref_to_data(checkpoint_encode(checkpoint), &size);
    for (size_t bit = 0; bit < 8 * size; bit++) {
        data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_damaged(data, size);
        data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_damaged(data, bit / 8);
    }
}

static void ignore_notice(const char *message G_GNUC_UNUSED)
{
}

static bool has_file(const Folder *folder, uint32_t iteration)
{
    g_autofree char *path = g_strdup_printf("%s/ll-%010u.ckpt", folder->path, iteration);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void test_pruning_keeps_jacobi_pass(void)
{
    Folder *folder = folder_open(support_dir(), 521, &ll_kind, ignore_notice, NULL);
    for (uint32_t iteration = 1; iteration <= 9; iteration++) {
        g_autoptr(Checkpoint) checkpoint = random_checkpoint(521, iteration);
        checkpoint->jacobi_passed = iteration <= 3;
        assert_succeeds(folder_save, folder, checkpoint, 2);
    }
    for (uint32_t iteration = 1; iteration <= 9; iteration++)
        g_assert_true(has_file(folder, iteration) == (iteration == 3 || iteration >= 8));
    folder_close(folder);
}

/* Wherever a crash cuts the line short, appending it again leaves it there once. */
static void test_result_is_appended_once(void)
{
    static const char whole[] = "an older line\n{\"exponent\": 521}\n";
    g_autofree char *path = g_build_filename(support_dir(), "results.txt", NULL);
    for (size_t size = strlen("an older line"); size < sizeof whole; size++) {
        g_assert_true(g_file_set_contents(path, whole, (gssize)size, NULL));
        assert_succeeds(result_append, path, "{\"exponent\": 521}");
        g_autoptr(GBytes) contents = file_read(path, sizeof whole, NULL);
        g_assert_cmpstr(g_bytes_get_data(contents, NULL), ==, whole);
    }
}

int main(int argc, char **argv)
{
    support_init(&argc, &argv);
    g_test_add_func("/checkpoint/round-trip", test_round_trip);
    g_test_add_func("/checkpoint/version-1", test_version_1);
    g_test_add_func("/checkpoint/any-damage-shows", test_any_damage_shows);
    g_test_add_func("/folder/pruning-keeps-jacobi-pass", test_pruning_keeps_jacobi_pass);
    g_test_add_func("/result/is-appended-once", test_result_is_appended_once);
    return g_test_run();
}
