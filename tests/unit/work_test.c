/* Work lines, and work files as people save them. */
#include "base/file.h"
#include "jobs/kinds.h"
#include "store/lock.h"
#include "store/work_file.h"
#include "support.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define AID "00112233445566778899AABBCCDDEEFF"
#define PLAIN "Test=77232917"
#define WITH_AID "Test=" AID ",77232917"
#define PRP "PRP=" AID ",1,2,10007,-1"

static void test_spellings(void)
{
    static const char *const cases[][2] = {
        {"Test=" AID ",77232917,76,1", WITH_AID},
        {"DoubleCheck=" AID ",77232917,76", WITH_AID},
        {"Test=N/A,77232917,76,1", PLAIN},
        {"Test=n/a,77232917,76.5,1,", PLAIN},
        {"Test=0,77232917,76,1", PLAIN},
        {"Test=,77232917", PLAIN},
        {"Test=00112233445566778899aabbccddeeff,77232917,76,1", WITH_AID},
        {"Test=00112233445566778899001122334455,77232917",
         "Test=00112233445566778899001122334455,77232917"},
        {"doublecheck = " AID " , 77232917 , 76", WITH_AID},
        {"Test=" AID ",77232917,4320K", WITH_AID},
        {"Test=" AID ",FFT2=4M,77232917,76,1", WITH_AID},
        {"Test=EXT=name,FFT=4M,77232917", PLAIN},
        {"Test=76,77232917," AID, WITH_AID},
        {"Test=77232917 # note, \"quoted\"", PLAIN},
        {"Test=77232917// note", PLAIN},
        {"Test=77232917 \\\\ note", PLAIN},
        {"AdvancedTest=77232917", PLAIN},
        {"B1=900000,B2=30000000;Test=77232917", PLAIN},
        {"77232917", PLAIN},
        {"M77,232,917", PLAIN},
        {"Test=61,76,1", "Test=61"},
        {"Test=1,2,77232917,-1", PLAIN},
        {"DoubleCheck=" AID ",1,2,77232917,-1,76,1", WITH_AID},
        {"77232917,76", PLAIN},
        {"PRP=" AID ",10007,76,0", PRP},
        {"PRP=" AID ",+1.0,2,10007,-1,76,.5", PRP},
        {PRP, PRP},
        {"PRPDC=" AID ",1,2,10007,-1,76,1.3,3,1", PRP},
        {PRP ",76,0,3,4", PRP ",99,0,3,4"},
        {"PRP=0,1,2,10007,-1", "PRP=1,2,10007,-1"},
        {"PRP=10007", "PRP=1,2,10007,-1"},
        {"PRP=1,2,29,-1,\"233, 1103\"", "PRP=1,2,29,-1,99,0,3,5,\"233,1103\""},
        {"PRP=1,2,29,-1,99,0,\u201C233\u201D", "PRP=1,2,29,-1,99,0,3,5,\"233\""},
        {"CERT=" AID ",1,2,10007,-1,1000", "Cert=" AID ",1,2,10007,-1,1000"},
        {"# Test=521", NULL},
        {"[Worker #1]", NULL},
        {"", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Job job;
        assert_succeeds(work_line_parse, cases[i][0], &job);
        g_autofree char *line = job.p ? work_line_format(&job) : NULL;
        g_assert_cmpstr(line, ==, cases[i][1]);
    }
}

static void test_bad_lines_name_their_cause(void)
{
    static const char *const cases[][2] = {
        {"Test=1234567", "not prime"},
        {"Test=" AID ",77232917,76,1Test=521", "one job"},
        {"Test=77232917,82589933", "one job"},
        {"Test=9,941", "commas"},
        {"Test=" AID, "no exponent"},
        {"Test=0011223344XX,77232917", "assignment ID"},
        {"Test=4294967311", "not between"},
        {"Test=-7", "not an exponent"},
        {"Tset=521", "Tset"},
        {"hello", "neither"},
        {"Pminus1=1,2,10007,-1,1000,20000", "does not do Pminus1"},
        {"Test=1,2,10007,1", "not a Mersenne"},
        {"PRP=1279,2,50,1", "not a Mersenne"},
        {"PRP=1,2,10007", "1,2,exponent,-1"},
        {"PRP=3,2,10007,-1", "not a Mersenne"},
        {"PRP=1,2,10007,-1,76,0,5,1", "base 3"},
        {"PRP=1,2,29,-1,\"239\"", "divisor"},
        {"PRP=1,2,11,-1,\"23,89\"", "divisor"},
        {"PRP=1,2,29,-1,\"233", "quotes"},
        {"PRP=1,2,29,-1,233", "below 100"},
        {"PRP=1,2,29,-1,99,0,3,1,\"233\"", "type 5"},
        {"Test=29,\"233\"", "too many"},
        {"Cert=" AID ",1,2,10007,-1", "squarings"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Job job;
        g_autoptr(GError) error = NULL;
        g_assert_false(work_line_parse(cases[i][0], &job, &error));
        g_test_message("%s: %s", cases[i][0], error->message);
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

static GBytes *encode(const char *text, const char *charset)
{
    size_t size;
    char *data = g_convert(text, -1, charset, "UTF-8", NULL, &size, NULL);
    g_assert_nonnull(data);
    return g_bytes_new_take(data, size);
}

static void assert_holds(const char *path, const char *text, const char *charset)
{
    g_autoptr(GBytes) found = file_read(path, G_MAXSSIZE, NULL), expected = encode(text, charset);
    g_assert_true(g_bytes_equal(found, expected));
}

/* Random files, whose jobs go one by one. */
static void test_other_lines_keep_their_bytes(void)
{
    static const char *const charsets[] = {"UTF-8",    "UTF-8",    "UTF-16LE",
                                           "UTF-16BE", "UTF-32LE", "WINDOWS-1252"};
    static const char *const jobs[] = {"Test=521", " doublecheck = N/A,607,70,1\t", "\u00A01279",
                                       "PRP=2203 # café"};
    static const char *const others[] = {
        "", "  ", "# für später", "[Worker #1]", "Test=1234567", "Factor=521,60,70"};
    static const char *const newlines[] = {"\n", "\r\n", "\r"};
    const char *path = support_path("worktodo.txt");
    for (unsigned round = 0; round < 60; round++) {
        const unsigned form = round % G_N_ELEMENTS(charsets);
        const char *newline = newlines[round / 6 % 3];
        g_autoptr(GString) before = g_string_new(form >= 1 && form <= 4 ? "\uFEFF" : "");
        g_autoptr(GString) after = g_string_new(before->str);
        for (size_t i = 0; i < G_N_ELEMENTS(jobs); i++) {
            for (unsigned n = support_random(3); n > 0; n--) {
                const char *other = others[support_random(G_N_ELEMENTS(others))];
                g_string_append_printf(before, "%s%s", other, newline);
                g_string_append_printf(after, "%s%s", other, newline);
            }
            g_string_append_printf(before, "%s%s", jobs[i], i < 3 || round / 18 % 2 ? newline : "");
        }
        g_autoptr(GBytes) bytes = encode(before->str, charsets[form]);
        assert_succeeds(file_replace, path, bytes);
        g_test_message("round %u", round);
        for (unsigned left = G_N_ELEMENTS(jobs); left > 0; left--) {
            g_autoptr(WorkList) list = work_file_read(path, NULL);
            g_assert_nonnull(list);
            g_assert_cmpuint(list->jobs->len, ==, left);
            g_array_remove_range(list->jobs, 0, support_random(left));
            const int writer = left > 1 && support_random(2) ? open(path, O_WRONLY) : -1;
            assert_succeeds(work_file_remove, path, g_array_set_size(list->jobs, 1));
            if (writer >= 0)
                close(writer);
        }
        assert_holds(path, after->str, charsets[form]);
    }
}

static void remove_job(const char *path, unsigned index, uint32_t p, unsigned line)
{
    g_autoptr(WorkList) list = work_file_read(path, NULL);
    const Job *job = &g_array_index(list->jobs, Job, index);
    g_assert_cmpuint(list->bad_lines->len, ==, 0);
    g_assert_cmpuint(list->open_line, ==, 0);
    g_assert_cmpuint(job->p, ==, p);
    g_assert_cmpuint(job->line, ==, line);
    g_array_remove_range(list->jobs, 0, index);
    assert_succeeds(work_file_remove, path, g_array_set_size(list->jobs, 1));
}

static void test_utf16_with_no_mark(void)
{
    const char *path = support_path("worktodo.txt");
    for (unsigned round = 0; round < 4; round++) {
        const char *charset = round % 2 ? "UTF-16LE" : "UTF-16BE";
        g_autoptr(GString) before = g_string_new("521\n\n607\n# mine\n1279\n");
        g_string_replace(before, "\n", round / 2 ? "\r\n" : "\n", 0);
        g_autoptr(GBytes) bytes = encode(before->str, charset);
        assert_succeeds(file_replace, path, bytes);
        remove_job(path, 1, 607, 3);
        remove_job(path, 1, 1279, 4);
        remove_job(path, 0, 521, 1);
        assert_holds(path, round / 2 ? "\r\n# mine\r\n" : "\n# mine\n", charset);
    }
}

/* A shell appends a line of an odd or an even length, then PowerShell one, then llcl. */
static void test_plain_lines_after_utf16(void)
{
    const char *path = support_path("worktodo.txt");
    for (unsigned round = 0; round < 4; round++) {
        const char *charset = round % 2 ? "UTF-16LE" : "UTF-16BE";
        const char *parts[][2] = {{"\uFEFF# 上521 č\r\n127\r\n", charset},
                                  {round / 2 ? "607\n" : "M607\n", "UTF-8"},
                                  {"1279\r\n", "UTF-16LE"}};
        unlink(path);
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
            g_autoptr(GBytes) bytes = encode(parts[i][0], parts[i][1]);
            assert_succeeds(file_append, path, bytes, false);
        }
        char *lines[] = {"2203", NULL};
        assert_succeeds(work_file_append, path, lines, NULL);
        remove_job(path, 0, 127, 2);
        remove_job(path, 1, 1279, 3);
        remove_job(path, 0, 607, 2);
        remove_job(path, 0, 2203, 2);
        assert_holds(path, "\uFEFF# 上521 č\r\n", charset);
    }
}

static void test_appending(void)
{
    const char *path = support_path("worktodo.txt"), *additions = support_path("worktodo.add");
    g_autoptr(GBytes) bytes = encode("\uFEFF# mine\r\nTest=521", "UTF-16LE");
    assert_succeeds(file_replace, path, bytes);
    char *lines[] = {"Test=607", NULL};
    assert_succeeds(work_file_append, path, lines, NULL);
    /* The second time is as after a crash before the deletion. */
    for (int i = 0; i < 2; i++) {
        g_assert_true(g_file_set_contents(additions, "Test=1279\n# more", -1, NULL));
        assert_succeeds(work_file_merge, path, additions, support_path("taken"), NULL);
        g_assert_false(g_file_test(additions, G_FILE_TEST_EXISTS));
        assert_holds(path, "\uFEFF# mine\r\nTest=521\r\nTest=607\r\nTest=1279\r\n# more\r\n",
                     "UTF-16LE");
    }
}

/* A power cut may leave any part of a change on the disk. */
static void test_a_torn_change_is_finished(void)
{
    static const char before[] = "Test=521\nTest=1279\n# mine\n",
                      after[] = "Test=1279\n# mine\n       \v\n";
    const char *path = support_path("worktodo.txt"),
               *journal = support_path(".worktodo.txt.journal.llcl");
    g_autoptr(GArray) none = g_array_new(false, false, sizeof(Job));
    for (unsigned round = 0; round < 20; round++) {
        g_autofree char *torn = g_strconcat(before, "607\n", NULL),
                        *both = g_strconcat(before, after, NULL);
        for (size_t i = 0; after[i]; i++)
            if (i == 5 || support_random(2))
                torn[i] = after[i];
        assert_succeeds(g_file_set_contents, path, torn, -1);
        assert_succeeds(g_file_set_contents, journal, both, -1);
        assert_succeeds(work_file_remove, path, none);
        assert_holds(path, "Test=1279\n# mine\n607\n", "UTF-8");
    }
    /* A journal does not undo what somebody has changed since. */
    g_autofree char *both = g_strconcat(before, after, NULL);
    assert_succeeds(g_file_set_contents, journal, both, -1);
    assert_succeeds(g_file_set_contents, path, "Test=607\nTest=1279\n# mine\n", -1);
    g_autoptr(WorkList) list = work_file_read(path, NULL);
    g_assert_cmpuint(list->jobs->len, ==, 2);
}

static void assert_busy(const char *path)
{
    g_autoptr(GError) error = NULL;
    lock_clear_stale(path);
    g_assert_null(lock_try(path, &error));
    g_assert_error(error, LLCL_ERROR, LLCL_ERROR_BUSY);
}

static void test_only_a_dead_llcl_loses_its_lock(void)
{
    const char *path = support_path("worktodo.txt"), *lock_path = support_path("worktodo.txt.lck");
    if (fork() == 0)
        _exit(lock_try(path, NULL) == NULL);
    int status;
    wait(&status);
    g_assert_true(status == 0 && g_file_test(lock_path, G_FILE_TEST_EXISTS));
    lock_clear_stale(path);
    g_assert_false(file_is_named(lock_path));

    Lock *lock = lock_try(path, NULL);
    assert_busy(path);
    lock_release(lock);
    g_assert_true(g_file_set_contents(lock_path, "", 0, NULL));
    assert_busy(path);
}

static void test_every_kind_is_complete_and_distinct(void)
{
    for (const JobKind *const *each = job_kinds; *each; each++) {
        const JobKind *kind = *each;
        g_assert_true(kind->worktype && kind->label && kind->squaring && kind->start &&
                      kind->is_start && kind->is_possible && kind->conclude && kind->summarise);
        g_assert_true(job_kind_named(kind->name) == kind);
        for (const JobKind *const *other = job_kinds; other < each; other++)
            g_assert_cmpstr((*other)->prefix, !=, kind->prefix);
        g_autofree char *line = work_line_format(&(Job){.p = 521, .task = {kind, .squarings = 9}});
        Job job;
        assert_succeeds(work_line_parse, line, &job);
        g_assert_true(job.task.kind == kind);
        g_assert_cmpuint(task_iterations(&job.task, job.p), >, 0);
    }
}

int main(int argc, char **argv)
{
    support_init(&argc, &argv);
    g_test_add_func("/work/spellings", test_spellings);
    g_test_add_func("/work/bad-lines-name-their-cause", test_bad_lines_name_their_cause);
    g_test_add_func("/work/other-lines-keep-their-bytes", test_other_lines_keep_their_bytes);
    g_test_add_func("/work/utf16-with-no-mark", test_utf16_with_no_mark);
    g_test_add_func("/work/plain-lines-after-utf16", test_plain_lines_after_utf16);
    g_test_add_func("/work/appending", test_appending);
    g_test_add_func("/work/a-torn-change-is-finished", test_a_torn_change_is_finished);
    g_test_add_func("/work/only-a-dead-llcl-loses-its-lock", test_only_a_dead_llcl_loses_its_lock);
    g_test_add_func("/kinds/are-complete-and-distinct", test_every_kind_is_complete_and_distinct);
    return g_test_run();
}
