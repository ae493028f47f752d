#include "store/history.h"

#include "base/file.h"
#include "base/match.h"
#include "store/folder.h"

#include <inttypes.h>

/* Fixed widths, so that a line that a crash cut short cannot pass for another. */
#define LINE "%010u %016" PRIx64 " %010u %010u\n"
#define PATTERN "^(?<k>\\d{10}) (?<res64>[0-9a-f]{16}) (?<shift>\\d{10}) (?<imported>\\d{10})\n"

static char *log_path(const char *dir, uint32_t p, const JobKind *kind)
{
    g_autofree char *folder = folder_name(dir, p);
    return folder_file(folder, kind, "residues.txt");
}

Residue residue_of(const Checkpoint *state)
{
    return (Residue){state->p,
                     state->task.kind,
                     state->iteration,
                     mersenne_res64(state->residue),
                     mersenne_shift_before(state->shift, state->iteration, state->p),
                     state->imported};
}

const Residue *residues_from(const GArray *residues, uint64_t iteration)
{
    const unsigned count = residues ? residues->len : 0;
    unsigned low = 0;
    for (unsigned high = count; low < high;) {
        const unsigned middle = (low + high) / 2;
        if (g_array_index(residues, Residue, middle).iteration < iteration)
            low = middle + 1;
        else
            high = middle;
    }
    return low < count ? &g_array_index(residues, Residue, low) : NULL;
}

void history_append(const char *dir, const Residue *residues, size_t count)
{
    GString *lines = g_string_new(NULL);
    for (const Residue *residue = residues; residue < residues + count; residue++)
        g_string_append_printf(lines, LINE, residue->iteration, residue->res64,
                               (uint32_t)residue->first_shift, residue->imported);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(lines);
    g_autofree char *path = log_path(dir, residues->p, residues->kind);
    file_append(path, bytes, false, NULL);
}

GArray *history_read(const char *dir, uint32_t p, const JobKind *kind)
{
    GArray *residues = g_array_new(false, false, sizeof(Residue));
    g_autofree char *path = log_path(dir, p, kind);
    g_autoptr(GBytes) bytes = file_read_kept(path, G_MAXINT, NULL);
    if (!bytes)
        return residues;
    size_t size;
    const char *contents = g_bytes_get_data(bytes, &size);
    g_autoptr(GRegex) regex = g_regex_new(PATTERN, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(regex, contents, (gssize)size, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        const Residue residue = {p,
                                 kind,
                                 (uint32_t)match_number(match, "k", 10),
                                 match_number(match, "res64", 16),
                                 (int64_t)match_number(match, "shift", 10),
                                 (uint32_t)match_number(match, "imported", 10)};
        while (residues->len &&
               g_array_index(residues, Residue, residues->len - 1).iteration >= residue.iteration)
            g_array_set_size(residues, residues->len - 1);
        if (residue.iteration)
            g_array_append_val(residues, residue);
    }
    return residues;
}
