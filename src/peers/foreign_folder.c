#include "peers/foreign_folder.h"

#include "base/file.h"
#include "base/text.h"
#include "peers/foreign.h"
#include "peers/peer_file.h"
#include "store/work_file.h"

#include <string.h>

/* The end of Prime95's names, which may have a letter in place of some digits. */
#define BACKUP "(\\.bu[0-9]*|\\.[0-9]{3})?"
#define CODED_NAME "p[0-9]*[A-Z][0-9A-Z]*" BACKUP

#define WORK_STEM "worktodo(-[0-9]+)?"

static bool add_matching(GPtrArray *paths, const char *dir, const char *pattern, GError **error)
{
    GPtrArray *found = file_list(dir, pattern, error);
    if (found)
        g_ptr_array_extend_and_steal(paths, found);
    return found;
}

static bool is_save_for(const char *path, uint32_t p)
{
    g_auto(Foreign) foreign = {0};
    return foreign_read(&foreign, path, NULL) && foreign.state->p == p;
}

GPtrArray *foreign_folder_saves(const char *dir, uint32_t p, GError **error)
{
    g_autofree char *number = p ? g_strdup_printf("%u", p) : g_strdup("[0-9]+");
    g_autofree char *pattern = g_strdup_printf(
        "[ctpq]0*%s" BACKUP "|(ll-)?%s|%s-[0-9]+\\.(ll|prp)|" CODED_NAME, number, number, number);
    g_autofree char *inner = g_strdup_printf("%s(-[0-9]+|-old)?\\.(ll|prp|owl|ll\\.owl)", number);
    g_autoptr(GPtrArray) found = file_list(dir, pattern, error);
    if (!found)
        return NULL;
    GPtrArray *saves = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < found->len; i++) {
        const char *path = found->pdata[i];
        g_autofree char *name = g_path_get_basename(path);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            add_matching(saves, path, inner, NULL);
        else if (strchr("ctpq", *name) || strchr(name, '.'))
            if (!p || !g_regex_match_simple("^" CODED_NAME "$", name, G_REGEX_RAW, 0) ||
                is_save_for(path, p))
                g_ptr_array_add(saves, g_strdup(path));
    }
    return saves;
}

GPtrArray *foreign_folder_work_lines(const char *dir, GError **error)
{
    g_autoptr(GPtrArray) paths = file_list(dir, WORK_STEM "\\.(txt|ini)", error);
    if (!paths || !add_matching(paths, dir, WORK_STEM "\\.add(\\.txt)?", error))
        return NULL;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < paths->len; i++) {
        g_autoptr(GBytes) bytes = file_read_kept(paths->pdata[i], WORK_FILE_MAX_BYTES, error);
        if (!bytes)
            return NULL;
        g_autoptr(Text) text = text_decode(bytes);
        g_auto(TextLine) line = {0};
        while (text_next_line(text, &line))
            g_ptr_array_add(lines, g_strdup(line.content->str));
    }
    return g_steal_pointer(&lines);
}

bool foreign_folder_has_result(const char *dir, uint32_t p, const JobKind *kind)
{
    g_autoptr(GPtrArray) paths = file_list(dir, "results(-[0-9]+|\\.json)?\\.txt", NULL);
    g_auto(PeerResidues) peers = peer_residues_new();
    for (unsigned i = 0; paths && i < paths->len; i++)
        peer_file_read(&peers, paths->pdata[i], &(Unread){0}, NULL);
    for (unsigned i = 0; i < peers.all->len; i++) {
        const PeerResidue *peer = &g_array_index(peers.all, PeerResidue, i);
        if (peer->is_result && peer->residue.p == p && peer->residue.kind == kind)
            return true;
    }
    return false;
}

bool foreign_folder_read_point(const char *save_path, uint32_t p, uint32_t iteration,
                               mpz_ptr residue, GError **error)
{
    g_autofree char *dir = g_path_get_dirname(save_path), *name = g_strdup_printf("%u", iteration);
    g_autofree char *path = g_build_filename(dir, "proof", name, NULL);
    g_autoptr(GBytes) bytes =
        file_check_plain(path, error) ? file_read(path, FOREIGN_MAX_BYTES, error) : NULL;
    return bytes && (foreign_decode_point(bytes, p, residue) ||
                     fail(error, LLCL_ERROR_DAMAGED, "%s is damaged", path));
}
