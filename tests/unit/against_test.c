/* --against, on a run that reports a wrong residue and then goes back. */
#include "cli/against.h"
#include "cli/output.h"
#include "jobs/ll.h"
#include "support.h"

#define P 10007

static Against against;
static char last_notice[400];

void output_notice(const char *message)
{
    g_strlcpy(last_notice, message, sizeof last_notice);
}

static void report(uint32_t iteration, uint64_t res64)
{
    *last_notice = '\0';
    against_note(&against, &(Residue){P, &ll_kind, iteration, res64, -1, 0});
}

static void test_work_done_again(void)
{
    Settings settings = {.against = support_path("log"),
                         .run.request = {.p = P, .task.kind = &ll_kind}};
    assert_succeeds(g_file_set_contents, settings.against,
                    "Iteration 1000 / 10007, 0x00000000000000a1, 1K\n"
                    "Iteration 2000 / 10007, 0x00000000000000a2, 1K\n"
                    "Iteration 3000 / 10007, 0x00000000000000a3, 1K\n",
                    -1);
    assert_succeeds(against_begin, &against, &settings);
    report(1000, 0xa1);
    report(2000, 0xbad);
    g_assert_true(g_str_has_prefix(last_notice, "MISMATCH"));
    report(3000, 0xbad);
    report(3000, 0xbad);
    g_assert_cmpstr(last_notice, ==, "");
    g_assert_false(against_end(&against, NULL));

    report(1500, 0x15);
    g_assert_true(g_str_has_suffix(last_notice, "done again"));
    report(2000, 0xa2);
    report(3000, 0xa3);
    g_assert_true(against_end(&against, NULL));
    g_assert_true(g_str_has_suffix(last_notice, "3 agreed and 0 differed"));
}

int main(int argc, char **argv)
{
    support_init(&argc, &argv);
    g_test_add_func("/against/work-done-again", test_work_done_again);
    return g_test_run();
}
