#include "store/aside.h"

#include "base/file.h"
#include "store/work_line.h"

#include <string.h>

#define MARK_PATTERN "\\.other-[0-9a-f]{8}"

static bool move_to_earlier(const char *path, GError **error)
{
    g_autofree char *aside = file_set_aside(path, "earlier", error);
    return aside;
}

/* A file that has the new name already is set aside first. */
static bool move(const char *from, const char *to, GError **error)
{
    return (!g_file_test(to, G_FILE_TEST_EXISTS) || move_to_earlier(to, error)) &&
           file_move(from, to, error);
}

/* The same for all states of the same inputs. */
static char *mark_of(const Checkpoint *state)
{
    g_autofree char *line = work_line_format(&(Job){.p = state->p, .task = state->task});
    g_autofree char *inputs = g_strconcat(line, state->start_hash, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, inputs, -1);
    return g_strdup_printf(".other-%.8s", hash);
}

bool aside_test(const Folder *folder, const Checkpoint *state, GError **error)
{
    g_autofree char *mark = state ? mark_of(state) : NULL;
    for (FolderPart part = 0; part < N_FOLDER_PARTS; part++) {
        g_autoptr(GPtrArray) paths = folder_list_part(folder, part, "", error);
        if (!paths)
            return false;
        for (unsigned i = 0; i < paths->len; i++) {
            const char *path = paths->pdata[i];
            g_autofree char *marked = g_strconcat(path, mark, NULL);
            if (!(mark ? move(path, marked, error) : move_to_earlier(path, error)))
                return false;
        }
    }
    return true;
}

/* From the furthest checkpoint, so that a crash on the way loses no progress. */
static bool unmark(const Folder *folder, const char *mark, GError **error)
{
    for (FolderPart part = 0; part < N_FOLDER_PARTS; part++) {
        g_autoptr(GPtrArray) paths = folder_list_part(folder, part, mark, error);
        if (!paths)
            return false;
        for (unsigned i = paths->len; i-- > 0;) {
            const char *marked = paths->pdata[i];
            g_autofree char *path = g_strndup(marked, strlen(marked) - strlen(mark));
            if (!move(marked, path, error))
                return false;
        }
    }
    return true;
}

bool aside_bring_back(const Folder *folder, bool (*is_wanted)(const Checkpoint *, const void *data),
                      const void *data, GError **error)
{
    g_autoptr(GPtrArray) paths = folder_list_part(folder, PART_CHECKPOINTS, MARK_PATTERN, error);
    for (unsigned i = paths ? paths->len : 0; i-- > 0;) {
        const char *path = paths->pdata[i], *mark = strrchr(path, '.');
        g_autoptr(Checkpoint) state = checkpoint_peek(path);
        /* An older one may be from before its test was given its inputs. */
        g_autofree char *own_mark = state ? mark_of(state) : NULL;
        if (g_strcmp0(own_mark, mark) == 0 && is_wanted(state, data))
            return unmark(folder, mark, error);
    }
    return paths;
}
