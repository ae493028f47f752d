#include "store/folder.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define SUFFIX ".ckpt"
#define PREFIX "ll-"

struct Folder {
    char *path;
    uint32_t p;
    int lock; /* The system drops it when the process ends, however that happens. */
    NoticeFunction notice;
};

static char *checkpoint_path(const Folder *folder, uint32_t iteration)
{
    return g_strdup_printf("%s/" PREFIX "%010u" SUFFIX, folder->path, iteration);
}

/* Names hold the iteration in ten digits, so they sort as it does. */
static int is_checkpoint(const struct dirent *entry)
{
    return g_regex_match_simple("^" PREFIX "[0-3][0-9]{9}\\" SUFFIX "\\z", entry->d_name,
                                G_REGEX_RAW, 0);
}

static int is_leftover(const struct dirent *entry)
{
    return file_is_leftover(entry->d_name, SUFFIX);
}

/* The names that pass the filter, in order. */
static GPtrArray *list_names(const Folder *folder, int (*filter)(const struct dirent *),
                             GError **error)
{
    struct dirent **entries;
    const int count = scandir(folder->path, &entries, filter, alphasort);
    if (count < 0) {
        file_fail(error, "list", folder->path);
        return NULL;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < count; i++) {
        g_ptr_array_add(names, g_strdup(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

/* The iterations of the checkpoints, as uint32_t, from the earliest. */
static GArray *list_iterations(const Folder *folder, GError **error)
{
    g_autoptr(GPtrArray) names = list_names(folder, is_checkpoint, error);
    if (!names)
        return NULL;
    GArray *iterations = g_array_new(false, false, sizeof(uint32_t));
    for (unsigned i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const uint32_t iteration = (uint32_t)g_ascii_strtoull(name + strlen(PREFIX), NULL, 10);
        g_array_append_val(iterations, iteration);
    }
    return iterations;
}

static bool take_lock(Folder *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, "lock", NULL);
    if (g_mkdir_with_parents(folder->path, 0777) != 0)
        return file_fail(error, "create", folder->path);
    folder->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (folder->lock < 0)
        return file_fail(error, "create", path);
    if (flock(folder->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    return errno == EWOULDBLOCK
               ? fail(error, LLCL_ERROR_FILE, "another llcl is already testing M%u in %s",
                      folder->p, folder->path)
               : file_fail(error, "lock", path);
}

Folder *folder_open(const char *dir, uint32_t p, NoticeFunction notice, GError **error)
{
    Folder *folder = g_new(Folder, 1);
    g_autofree char *name = g_strdup_printf("llcl-%u", p);
    *folder = (Folder){g_build_filename(dir, name, NULL), p, -1, notice};
    if (!take_lock(folder, error)) {
        folder_close(folder);
        return NULL;
    }
    g_autoptr(GPtrArray) leftovers = list_names(folder, is_leftover, NULL);
    for (unsigned i = 0; leftovers && i < leftovers->len; i++) {
        g_autofree char *path = g_build_filename(folder->path, leftovers->pdata[i], NULL);
        unlink(path);
    }
    return folder;
}

void folder_close(Folder *folder)
{
    if (folder->lock >= 0)
        close(folder->lock);
    g_free(folder->path);
    g_free(folder);
}

const char *folder_path(const Folder *folder)
{
    return folder->path;
}

/* Returns the new name. */
static char *rename_aside(const char *path, const char *reason, GError **error)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *aside = g_strdup_printf("%s.%s-%u", path, reason, number);
        if (g_file_test(aside, G_FILE_TEST_EXISTS))
            continue;
        return rename(path, aside) == 0 || file_fail(error, "rename", path)
                   ? g_steal_pointer(&aside)
                   : NULL;
    }
}

static Checkpoint *read_checkpoint(const Folder *folder, uint32_t iteration, GError **error)
{
    g_autofree char *path = checkpoint_path(folder, iteration);
    g_autoptr(GBytes) bytes = file_read(path, checkpoint_max_bytes(folder->p), error);
    if (!bytes)
        return NULL;
    g_autoptr(Checkpoint) checkpoint = checkpoint_decode(bytes, error);
    if (checkpoint && checkpoint->p == folder->p && checkpoint->iteration == iteration)
        return g_steal_pointer(&checkpoint);
    if (checkpoint)
        fail(error, LLCL_ERROR_DAMAGED, "it is for iteration %u of M%u", checkpoint->iteration,
             checkpoint->p);
    g_prefix_error(error, "%s cannot be used: ", path);
    return NULL;
}

/* Sets *checkpoint, to NULL if the file was damaged and has been set aside. */
static bool read_or_set_aside(Folder *folder, uint32_t iteration, Checkpoint **checkpoint,
                              GError **error)
{
    g_autoptr(GError) failure = NULL;
    *checkpoint = read_checkpoint(folder, iteration, &failure);
    if (*checkpoint)
        return true;
    if (!error_is(failure, LLCL_ERROR_DAMAGED)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_autofree char *path = checkpoint_path(folder, iteration);
    g_autofree char *aside = rename_aside(path, "damaged", error);
    if (!aside)
        return false;
    g_autofree char *message = g_strdup_printf("%s; it is now %s", failure->message, aside);
    folder->notice(message);
    return true;
}

bool folder_load(Folder *folder, uint32_t last_iteration, Checkpoint **checkpoint, GError **error)
{
    *checkpoint = NULL;
    g_autoptr(GArray) iterations = list_iterations(folder, error);
    for (unsigned i = iterations ? iterations->len : 0; i-- > 0 && !*checkpoint;) {
        const uint32_t iteration = g_array_index(iterations, uint32_t, i);
        /* A name past the end of the test is foreign, and must not pass for progress. */
        if ((iteration <= last_iteration || iteration > folder->p - 2) &&
            !read_or_set_aside(folder, iteration, checkpoint, error))
            return false;
    }
    return iterations;
}

bool folder_furthest(const Folder *folder, uint32_t *iteration, GError **error)
{
    g_autoptr(GArray) iterations = list_iterations(folder, error);
    if (iterations)
        *iteration = iterations->len ? g_array_index(iterations, uint32_t, iterations->len - 1) : 0;
    return iterations;
}

/* Only files that have just been read back count as kept. A failure here only leaves extra files.
 */
static void prune(Folder *folder, unsigned keep)
{
    g_autoptr(GArray) iterations = list_iterations(folder, NULL);
    if (!iterations || iterations->len <= keep)
        return;
    unsigned kept = 0;
    bool has_passed = false;
    for (unsigned i = iterations->len; i-- > 0;) {
        const uint32_t iteration = g_array_index(iterations, uint32_t, i);
        g_autoptr(Checkpoint) checkpoint = NULL;
        if (!read_or_set_aside(folder, iteration, &checkpoint, NULL) || !checkpoint)
            continue;
        g_autofree char *path = checkpoint_path(folder, iteration);
        if (kept++ >= keep && (has_passed || !checkpoint->jacobi_passed))
            unlink(path);
        has_passed |= checkpoint->jacobi_passed;
    }
}

bool folder_save(Folder *folder, const Checkpoint *checkpoint, unsigned keep, GError **error)
{
    g_autofree char *path = checkpoint_path(folder, checkpoint->iteration);
    g_autoptr(GBytes) bytes = checkpoint_encode(checkpoint);
    if (!file_replace(path, bytes, error))
        return false;
    g_clear_pointer(&bytes, g_bytes_unref);
    prune(folder, keep);
    return true;
}

/* From the earliest, so that a crash on the way leaves the test where it was. */
bool folder_set_aside(Folder *folder, uint32_t first_iteration, const char *reason, GError **error)
{
    g_autoptr(GArray) iterations = list_iterations(folder, error);
    for (unsigned i = 0; iterations && i < iterations->len; i++) {
        if (g_array_index(iterations, uint32_t, i) < first_iteration)
            continue;
        g_autofree char *path = checkpoint_path(folder, g_array_index(iterations, uint32_t, i));
        g_autofree char *aside = rename_aside(path, reason, error);
        if (!aside)
            return false;
    }
    return iterations;
}
