/* A sample of each form of line, made up in the words that its program's source prints. */
#include "peers/line_forms.h"
#include "peers/peer_file.h"
#include "support.h"

#include <inttypes.h>
#include <string.h>

#define R "0123456789abcdef"
#define OLD_TIME "2019-03-04 05:06:07 vega "
#define NEW_TIME "20270304 05:06:07 "
#define MLUCAS_START                                                                               \
    "M10007: using FFT length 1K = 1024 8-byte floats\nThis gives an average 9.7 bits\n"
#define MLUCAS_LINE(k)                                                                             \
    "[2027-01-01 00:00:01] M10007 Iter# = " #k " [ 9.99% complete] Res64: " R ". "
#define P95_INTERIM(word, k) "M10007 interim " word " residue " R " at iteration " #k "\n"

/* Each is followed by what is read from it, as `describe` puts that. All are for M10007, whose
 * shift 617 at the end of LL, or 2656 at iteration 5000, began as 1234. */
static const char *const samples[][2] = {
    {"[worker 1] M10007 Iteration 20 / 10005, 0x" R ", 3 us/iter", "LL 20"},
    {"M10007/240169 PRP Iteration 20 / 10007, 0x" R, "PRP 20"},
    {"M( 10007 )C, 0x" R ", offset = 0, n = 1K, llcl v0.1.0, PRP-3",
     "PRP 10008 shift 0?, PRP 10009 shift 0?, PRP 10007 shift 0?, PRP 10006 shift 0?"},
    {"*** M10007/240169 is a probable prime! ***\n***\nM( 10007 )P, n = 1K, llcl v0.1.0, PRP-3",
     "PRP 10010 =1"},
    {"M10007/240169 is not prime.\nM( 10007 )C, 0x" R ", n = 1K, llcl v0.1.0, PRP-3", "PRP 10008"},
    {"M10007 PRP Iteration 20 / 10007, 0x" R, "PRP 20"},
    {"M( 10007 )C, 0x" R ", offset = 0, n = 1K, llcl v1.0, PRP-3, type 4", "PRP 10006 shift 0"},
    {"M( 10007 )/240169 P, offset = 0, n = 1K, llcl v1.0, PRP-3, type 5", "PRP 10010 =1 shift 0"},
    {"M( 10007 )P, offset = 0, n = 1K, llcl v0.1.0, PRP-3", "PRP 10008 =1 shift 0?"},
    {"{\"type\": \"progress\", \"worktype\": \"LL\", \"exponent\": 10007, \"iteration\": 20, "
     "\"res64\": \"" R "\"}",
     "LL 20"},
    {"{\"worktype\":\"LL\", \"exponent\":\"10007\", \"res64\":\"" R "\"}", "LL 10005"},
    {"{\"worktype\":\"LL\", \"exponent\":10007, \"status\":\"P\", \"offset\":0}",
     "LL 10005 =0 shift 0"},
    {"{\"worktype\":\"PRP-3\", \"exponent\":10007, \"res64\":\"" R "\"}",
     "PRP 10008?, PRP 10009?, PRP 10007?, PRP 10006?"},
    {"{\"worktype\":\"PRP-5\", \"exponent\":10007, \"res64\":\"" R "\"}", "1 unread"},
    {"{\"worktype\":\"PRP-3\", \"exponent\":10007, \"status\":\"P\", \"known-factors\":[\"7\"]}",
     "1 unread"},

    {"|  Jan 01  07:48:21  |    M10007     1000  0x" R "  |     1K  0.00061 |", "LL 1000"},
    {"Iteration 1000 / 10007, 0x" R ", 1K, CUDALucas v2.06", "LL 1000"},
    {"Iteration 1000 M( 10007 )C, 0x" R ", n = 1024, CUDALucas v1.66", "LL 1000"},
    {"M( 10007 )C, 0x" R ", offset = 617, n = 1K, CUDALucas v2.06", "LL 10005 shift 1234"},
    {"M( 10007 )C, 0x" R ", 1K, CUDALucas v2.06, estimated total time = 0:01", "LL 10005"},
    {"M( 10007 )P, n = 1024, CUDALucas v1.66", "LL 10005 =0"},
    {"Iteration 1000 M10007, 0x" R ", n = 1K", "LL 1000?"},
    {"M10007, 0x" R ", offset = 617, n = 1K", "LL 10005 shift 1234?"},
    {"M( 10007 )C, 0x0123456789abcde, n = 1K", "1 unread"},
    {"Iteration 10006 / 10007, 0x" R ", 1K", "1 unread"},

    {OLD_TIME "10007 OK      800  7.99%; 0.02 ms/sq,    0 MULs; ETA 0d 00:00; " R, "PRP 800?"},
    {OLD_TIME "10007         800  7.99%; 0.02 ms/sq; ETA 0d 00:00; " R " (check 0.1s)", "PRP 800"},
    {OLD_TIME "10007 OK      800   7.99% " R " 20 us/it | P1(1M) 1% ETA 00:01 ffffffffffffffff",
     "PRP 800"},
    {OLD_TIME "10007 LL      800   7.99%;   20 us/it; ETA 0d 00:00; " R, "LL 800"},
    {OLD_TIME "10007 P1      800   7.99%;   20 us/sq; ETA 0d 00:00; " R, "1 unread"},
    {OLD_TIME "10007 EE      800   7.99%;   20 us/sq; ETA 0d 00:00; " R, ""},
    {OLD_TIME "10007 EE loaded: 800, blockSize 400, " R " (expected " R ")", ""},
    {OLD_TIME "10007 OK      800 loaded: blockSize 400, " R, "PRP 800"},
    {OLD_TIME "10007 LL      800 loaded: " R, "LL 800"},
    {OLD_TIME "CC    10006 / 10007, " R " (base 0000000000000003)", "PRP 10006"},
    {OLD_TIME "CC    10006 / 10007, " R " (base 00000000000000a3)", "1 unread"},
    {NEW_TIME "10007 CC    10007 / 10007, " R, "PRP 10008"},
    {NEW_TIME "10007 10007 is not prime: " R, "LL 10005"},
    {NEW_TIME "10007 OK       400 " R " 12640 ETA 04:25; Z=43", "PRP 400"},
    {NEW_TIME "10007       400 " R " 7250 ETA 02:32", "LL 400"},
    {NEW_TIME "10007       400 " R "   25", "LL 400?, PRP 400?"},
    {NEW_TIME "10007 LL loaded @ 0 : " R "\n" NEW_TIME "10007 400 " R " 25", "LL 400"},
    {NEW_TIME "10007 OK 0 on-load: blockSize 200, " R "\n" NEW_TIME "10007 400 " R " 25",
     "PRP 400"},
    {NEW_TIME "10007 OK 200 " R " 25\n" NEW_TIME "10007 FFT: 1K\n" NEW_TIME "10007 400 " R " 25",
     "PRP 200, LL 400?, PRP 400?"},
    {NEW_TIME "10007 OK 800 " R " 25\n" NEW_TIME "10007 400 " R " 25",
     "PRP 800, LL 400?, PRP 400?"},
    {NEW_TIME "10007 OK 200 " R " 25\n" NEW_TIME "10007 400 " R " 25\n" NEW_TIME
              "10007 OK 200 on-load: blockSize 200, " R,
     "PRP 200, PRP 400 undone, PRP 200"},
    {NEW_TIME "10007 OK 200 " R " 25\n" NEW_TIME "10007 LL loaded @ 0 : " R, "PRP 200"},
    {NEW_TIME " device 0, OpenCL 3.1, unique id '" R "'", ""},

    {P95_INTERIM("LL", 5002), "LL 5000"},
    {P95_INTERIM("PRP", 5000), "PRP 5001 third"},
    {"\033[1;32m" P95_INTERIM("LL", 5002) "\033[0m", "LL 5000"},
    {P95_INTERIM("PRP", 9900), "PRP 9901 third?, PRP 10001 third?, PRP 9902 third?"},
    {"M10007/240169 interim PRP residue " R " at iteration 5000", "PRP 5001 third?"},
    {P95_INTERIM("We4", 5000), "LL 4998?, PRP 5001 third?"},
    {"Resuming primality test of M10007 using FFT length 1K\n" P95_INTERIM("We4", 5000), "LL 4998"},
    {"Starting PRP test of M10007 using FFT length 1K\n" P95_INTERIM("Wg8", 5000),
     "PRP 5001 third"},
    {"Starting 5-PRP test of M10007 using FFT length 1K\n" P95_INTERIM("PRP", 5000), "1 unread"},
    {P95_INTERIM("PRP", 5000) "M10007 is not prime.  Base-5 RES64: " R ". Wh8: 0,5,0", "2 unread"},
    {"UID: a/b, M10007 is not prime. Res64: " R ". Wh8: 0A0B0C0D,617,00000000",
     "LL 10005 shift 1234"},
    {"M10007 is not prime. Res64: 0123456789ABCD__. Wh8: 00000000,00000000", "1 unread"},
    {"M10007 is prime! Wh8: 00000000,00000000", "LL 10005 =0"},
    {"M10007 is not prime.  RES64: " R ". Wh8: 00000000,00000000", "PRP 10008"},
    {"M10007 is not prime.  Type-2 RES64: " R ". Wh8: 00000000,5,00000000", "PRP 10009"},
    {"M10007/240169 is not prime.  Type-5 RES64: " R ". Wh8: 00000000,00000000", "PRP 10008"},
    {"M10007/240169 is not prime.  RES64: " R ". Wh8: 00000000,00000000", "1 unread"},
    {"M10007/240169 is a probable prime! Wh8: 00000000,00000000", "PRP 10010 =1"},
    {"M10007/known_factors is a probable prime! Wh8: 00000000,00000000", "1 unread"},
    {"[Worker Jan  2 14:16] hash0 = " R, ""},

    {MLUCAS_LINE(5000) "Residue shift count = 2656.", "LL 5000 shift 1234?, PRP 5000 shift 1234?"},
    {MLUCAS_START MLUCAS_LINE(1000), "LL 1000"},
    {MLUCAS_START "The test will be done in form of a 3-PRP test.\n" MLUCAS_LINE(1000), "PRP 1000"},
    {MLUCAS_START "The test will be done in form of a 5-PRP test.\n" MLUCAS_LINE(1000), "1 unread"},
    {MLUCAS_START "Restarting M10007 at iteration = 1000. Res64: " R, "LL 1000"},
    {MLUCAS_START "[now] M10007 S1 bit = 1000 Res64: " R "\n"
                  "Restarting M10007 at iteration = 1000. Res64: " R,
     "2 unread"},
    {MLUCAS_START "M10007 is not prime. Res64: " R
                  ". Program: E18.0. Final residue shift count = 617",
     "LL 10005 shift 1234"},
    {MLUCAS_START "M10007 is a known MERSENNE PRIME.", "LL 10005 =0"},
    {"100 iterations of M10007 with FFT length 1024 = 1 K\nRes64: " R ". AvgMaxErr = 0.1",
     "LL 100"},
    {"100 iterations of M10007 with FFT length 1024 = 1 K\nPRP-3 Res64: " R ". AvgMaxErr N/A",
     "PRP 100"},
    {"100 iterations of F14 with FFT length 1024 = 1 K\nRes64: " R ". AvgMaxErr = 0.1", "1 unread"},
    {"Some other program: step 5, " R, "1 unread"},
};

static void describe_one(GString *text, const PeerResidue *peer)
{
    const Residue *residue = &peer->residue;
    g_assert_cmpuint(residue->p, ==, 10007);
    g_string_append_printf(text, "%s%s %u", text->len ? ", " : "", residue->kind->name,
                           residue->iteration);
    if (residue->res64 != 0x0123456789abcdef)
        g_string_append_printf(text, " =%" PRIx64, residue->res64);
    if (residue->first_shift >= 0)
        g_string_append_printf(text, " shift %" PRId64, residue->first_shift);
    g_string_append_printf(text, "%s%s%s", peer->is_third ? " third" : "",
                           peer->is_undone ? " undone" : "", peer->guess ? "?" : "");
}

static char *describe(const char *lines)
{
    const char *path = support_path("log");
    assert_succeeds(g_file_set_contents_full, path, lines, -1, G_FILE_SET_CONTENTS_CONSISTENT,
                    0666);
    g_auto(PeerResidues) peers = peer_residues_new();
    Unread unread;
    assert_succeeds(peer_file_read, &peers, path, &unread);
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < peers.all->len; i++)
        describe_one(text, &g_array_index(peers.all, PeerResidue, i));
    if (unread.count)
        g_string_append_printf(text, "%u unread", unread.count);
    return g_string_free(text, false);
}

static void test_samples(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *found = describe(samples[i][0]);
        g_autofree char *actual = g_strconcat(samples[i][0], " -> ", found, NULL);
        g_autofree char *expected = g_strconcat(samples[i][0], " -> ", samples[i][1], NULL);
        g_assert_cmpstr(actual, ==, expected);
    }
}

static size_t first_form_of(const char *line)
{
    size_t form = 0;
    while (form < n_line_forms &&
           !g_regex_match_simple(line_forms[form].pattern, line, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        form++;
    return form;
}

static void test_every_form_has_a_sample(void)
{
    g_autofree bool *is_used = g_new0(bool, n_line_forms + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_auto(GStrv) lines = g_strsplit(samples[i][0], "\n", 0);
        for (char **line = lines; *line; line++)
            is_used[first_form_of(*line)] = true;
    }
    for (size_t form = 0; form < n_line_forms; form++)
        g_assert_cmpstr(is_used[form] ? NULL : line_forms[form].pattern, ==, NULL);
}

int main(int argc, char **argv)
{
    support_init(&argc, &argv);
    g_test_add_func("/line-forms/samples", test_samples);
    g_test_add_func("/line-forms/every-form-has-a-sample", test_every_form_has_a_sample);
    return g_test_run();
}
