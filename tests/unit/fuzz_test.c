/* Every reader of files, on seeded mutations of good samples. The sanitizers look for the rest.
 * LLCL_FUZZ_ROUNDS sets how many each reader gets. */
#include "base/file.h"
#include "cli/config_file.h"
#include "peers/foreign.h"
#include "peers/peer_file.h"
#include "store/proof_file.h"
#include "store/work_file.h"
#include "support.h"

#include <string.h>
#include <zlib.h>

typedef struct {
    const char *name;
    bool (*read)(GByteArray *file); /* Returns whether it took the file. */
    const char *samples[8];
} Reader;

static const char *const tokens[] = {"0",
                                     "1",
                                     "-1",
                                     "4294967295",
                                     "4294967296",
                                     "99999999999999999999",
                                     "1e999",
                                     ",",
                                     "\"",
                                     "=",
                                     "\n",
                                     "\r",
                                     "null",
                                     "{",
                                     "}",
                                     "[",
                                     "#",
                                     ";",
                                     "\xff\xfe",
                                     "\xef\xbb\xbf",
                                     "\xff\xff\xff\xff",
                                     "\xe2\x80\x9c",
                                     "PRP",
                                     "Cert",
                                     "x2",
                                     "/7"};

static void mutate(GByteArray *file)
{
    /* Headers are short, and hold most of what can go wrong. */
    const unsigned reach = support_random(2) ? MIN(file->len, 700U) : file->len;
    const unsigned offset = support_random(reach + 1);
    const unsigned place = support_random(4) ? offset : file->len - offset % 48;
    const unsigned span = support_random(1 + MIN(file->len - place, 8U));
    g_autoptr(GByteArray) insert = g_byte_array_new();
    const char *token = tokens[support_random(G_N_ELEMENTS(tokens))];
    const unsigned kind = support_random(16);
    if (kind == 0) {
        g_byte_array_set_size(file, place);
    } else if (kind < 8 && place < file->len) {
        file->data[place] = (uint8_t)(kind < 4 ? '0' + support_random(10) : support_random(256));
    } else {
        if (kind >= 10)
            g_byte_array_append(insert, (const uint8_t *)token, (guint)strlen(token));
        g_byte_array_append(insert, file->data + place + span, file->len - place - span);
        g_byte_array_append(g_byte_array_set_size(file, place), insert->data, insert->len);
    }
}

static GBytes *bytes_of(const GByteArray *file)
{
    return g_bytes_new(file->data, file->len);
}

static const char *path_of(const GByteArray *file)
{
    const char *path = support_path("file");
    g_assert_true(g_file_set_contents_full(path, (const char *)file->data, file->len,
                                           G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    return path;
}

/* The checksum is mended, or nothing would get past it. */
static bool read_checkpoint(GByteArray *file)
{
    if (file->len >= 4) {
        const uint32_t crc = (uint32_t)crc32(0, file->data, file->len - 4);
        memcpy(file->data + file->len - 4, &crc, 4);
    }
    g_autoptr(GBytes) bytes = bytes_of(file);
    g_autoptr(Checkpoint) checkpoint = checkpoint_decode(bytes, NULL),
                          header = checkpoint_peek(path_of(file));
    if (!checkpoint)
        return false;
    g_assert_nonnull(header);
    g_assert_cmpuint(checkpoint_reach(checkpoint), <=, checkpoint_total(checkpoint));
    g_autoptr(GBytes) encoded = checkpoint_encode(checkpoint);
    g_autoptr(Checkpoint) again = checkpoint_decode(encoded, NULL);
    assert_numbers_equal(again->residue, checkpoint->residue);
    return true;
}

static bool read_foreign(GByteArray *file)
{
    g_autoptr(GBytes) bytes = bytes_of(file);
    g_auto(Foreign) foreign;
    if (!foreign_decode(&foreign, bytes, "p10007", NULL))
        return false;
    const Checkpoint *state = foreign.state;
    g_assert_true(state->shift < state->p && state->iteration <= checkpoint_total(state));
    g_assert_cmpuint(mpz_sizeinbase(state->residue, 2), <=, state->p);
    return true;
}

static bool read_proof(GByteArray *file)
{
    g_auto(Proof) proof = {0};
    g_auto(Number) residue;
    mpz_init(residue);
    return proof_read(&proof, path_of(file), NULL) &&
           proof_residue(&proof, (proof.power + 1) * proof.parts - 1, residue, NULL);
}

static bool read_work(GByteArray *file)
{
    g_autoptr(WorkList) list = work_file_read(path_of(file), NULL);
    for (unsigned i = 0; list && i < list->jobs->len; i++) {
        const Job *job = &g_array_index(list->jobs, Job, i);
        g_autofree char *line = work_line_format(job);
        Job again;
        assert_succeeds(work_line_parse, line, &again);
        g_assert_true(job_is_like(job, &again) && least_factor(job->p) == job->p);
    }
    return list && list->jobs->len;
}

static bool read_peer_residues(GByteArray *file)
{
    g_auto(PeerResidues) peers = peer_residues_new();
    peer_file_read(&peers, path_of(file), &(Unread){0}, NULL);
    peer_residues_sort(&peers);
    for (unsigned i = 0; i < peers.all->len; i++) {
        const Residue *residue = &g_array_index(peers.all, PeerResidue, i).residue;
        g_assert_true(residue->iteration <= PRP_VERDICT(residue->p) &&
                      residue->first_shift < residue->p);
    }
    return peers.all->len;
}

static bool read_settings(GByteArray *file)
{
    g_auto(Settings) settings = settings_new();
    g_autoptr(GError) error = NULL;
    const bool is_read = config_file_load(&settings, path_of(file), NULL, &error);
    g_assert_true(is_read == !error && settings.run.storage.keep > 0);
    return is_read;
}

static const Reader readers[] = {
    {"/fuzz/checkpoint",
     read_checkpoint,
     {"version-1/ll-0000005000.ckpt", "version-1/prp-ahead.ckpt", "version-1/prp-0000000523.ckpt"}},
    {"/fuzz/foreign-checkpoints",
     read_foreign,
     {"cudalucas/c132049", "peers/10007-000005000.ll", "peers/10007-000005000.prp",
      "peers/p0010007", "peers/p0010007.bu", "peers/p10007"}},
    {"/fuzz/proof", read_proof, {"523-3.proof"}},
    {"/fuzz/work-file", read_work, {"worktodo.txt"}},
    {"/fuzz/results-and-logs",
     read_peer_residues,
     {"cudalucas/results.txt", "cudalucas/screen-132049.txt", "peers/logs.txt",
      "peers/results.json.txt", "prime95/cofP/screen.log", "mlucas/ll-end/p150001.stat",
      "prpll/gpuowl-0.log"}},
    {"/fuzz/settings", read_settings, {"llcl.conf"}},
};

static void fuzz(const void *data)
{
    const Reader *reader = data;
    const char *setting = g_getenv("LLCL_FUZZ_ROUNDS");
    const uint64_t rounds = setting ? g_ascii_strtoull(setting, NULL, 10) : 1500;
    uint64_t taken = 0;
    for (uint64_t round = 0; round < rounds; round++) {
        const char *sample = reader->samples[round % g_strv_length((char **)reader->samples)];
        g_autoptr(GByteArray) file = g_bytes_unref_to_array(support_read_data(sample));
        for (unsigned count = 1 + support_random(3); count > 0; count--)
            mutate(file);
        taken += reader->read(file);
    }
    g_test_message("%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " were taken", taken, rounds);
    g_assert_cmpuint(taken, >, 0);
}

int main(int argc, char **argv)
{
    support_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        g_test_add_data_func(readers[i].name, &readers[i], fuzz);
    return g_test_run();
}
