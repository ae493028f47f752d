/* The list is a folder with a file <time>-<p> for each test, which holds its result line. */
#include "store/trim.h"

#include "base/file.h"
#include "jobs/kinds.h"
#include "store/folder.h"

#include <glib/gstdio.h>
#include <string.h>

#define LIST_NAME ".finished.llcl"
#define MAX_LINE_BYTES 65536

void trim_list(const char *dir, const Checkpoint *final)
{
    g_autofree char *list = g_build_filename(dir, LIST_NAME, NULL);
    g_autofree char *name =
        g_strdup_printf("%020" G_GINT64_FORMAT "-%u", g_get_real_time(), final->p);
    g_autofree char *path = g_build_filename(list, name, NULL);
    g_autoptr(GBytes) line = g_bytes_new(final->result_line, strlen(final->result_line));
    if (!final->result.is_prime && file_make_dir(list, 0777, NULL))
        file_append(path, line, false, NULL);
}

static void ignore(const char *message G_GNUC_UNUSED)
{
}

/* Returns false if it is to be tried again. */
static bool trim(const char *dir, uint32_t p, const JobKind *kind, const char *line)
{
    g_autoptr(Checkpoint) header = folder_peek(dir, p, kind, false);
    if (!header || g_strcmp0(header->result_line, line) != 0)
        return true;
    g_autoptr(Folder) folder = folder_open(dir, p, kind, ignore, NULL);
    if (!folder)
        return false;
    g_autoptr(Checkpoint) final = folder_peek(dir, p, kind, true);
    if (!final || g_strcmp0(final->result_line, line) != 0 || !final->reported)
        return true;
    mpz_tdiv_r_2exp(final->residue, final->residue, 64);
    final->sum = 0;
    final->is_trimmed = true;
    return folder_save(folder, final, 1, NULL);
}

void trim_oldest(const char *dir, unsigned keep, bool (*is_unsent)(const char *line, void *data),
                 void *data)
{
    g_autofree char *list = g_build_filename(dir, LIST_NAME, NULL);
    g_autoptr(GPtrArray) paths = file_list(list, "[0-9]{20}-[0-9]{1,10}", NULL);
    for (unsigned i = 0; paths && i < paths->len - MIN(paths->len, keep); i++) {
        const char *path = paths->pdata[i];
        const uint32_t p = (uint32_t)g_ascii_strtoull(strrchr(path, '-') + 1, NULL, 10);
        g_autoptr(GBytes) bytes = file_read(path, MAX_LINE_BYTES, NULL);
        const char *line = bytes ? g_bytes_get_data(bytes, NULL) : NULL;
        bool is_done = line && !is_unsent(line, data);
        for (const JobKind *const *kind = job_kinds; *kind && is_done; kind++)
            is_done = trim(dir, p, *kind, line);
        if (is_done)
            g_unlink(path);
    }
}
