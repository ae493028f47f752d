#include "store/folder.h"

#include "base/file.h"

#include <glib/gstdio.h>

char *folder_name(const char *dir, uint32_t p)
{
    g_autofree char *name = g_strdup_printf("llcl-%u", p);
    return g_build_filename(dir, name, NULL);
}

char *folder_file(const char *path, const JobKind *kind, const char *name)
{
    return g_strdup_printf("%s/%s-%s", path, kind->prefix, name);
}

static char *checkpoint_path(const Folder *folder, uint32_t iteration)
{
    g_autofree char *name = g_strdup_printf("%010u.ckpt", iteration);
    return folder_file(folder->path, folder->kind, name);
}

static char *part_pattern(const Folder *folder, FolderPart part, const char *suffix)
{
    return part == PART_PROOF
               ? g_strconcat("proof", suffix, NULL)
               : g_strconcat(folder->kind->prefix,
                             part == PART_LOG ? "-residues\\.txt" : "-[0-3][0-9]{9}\\.ckpt", suffix,
                             NULL);
}

GPtrArray *folder_list_part(const Folder *folder, FolderPart part, const char *suffix,
                            GError **error)
{
    g_autofree char *pattern = part_pattern(folder, part, suffix);
    return part == PART_PROOF && !folder->kind->has_proof ? g_ptr_array_new()
                                                          : file_list(folder->path, pattern, error);
}

/* The iterations of the checkpoints, from the earliest: names sort as they do. */
static GArray *list_iterations(const Folder *folder, GError **error)
{
    g_autofree char *pattern = part_pattern(folder, PART_CHECKPOINTS, "");
    return file_list_numbers(folder->path, pattern, error);
}

Folder *folder_open(const char *dir, uint32_t p, const JobKind *kind, NoticeFunction notice,
                    GError **error)
{
    Folder *folder = g_new(Folder, 1);
    *folder = (Folder){folder_name(dir, p), p, kind, NULL, notice};
    g_autofree char *lock_path = g_build_filename(folder->path, "lock", NULL);
    g_autofree char *proof_path = g_build_filename(folder->path, "proof", NULL);
    g_autoptr(GError) failure = NULL;
    if (file_make_dir(folder->path, 0777, &failure) &&
        (!kind->has_proof || file_check_links(proof_path, &failure)))
        folder->claim = claim_take(lock_path, &failure);
    if (!failure) {
        g_utime(folder->path, NULL); /* The census must look at it again. */
        file_remove_matching(folder->path, ".*\\.ckpt" FILE_TEMPORARY_SUFFIX);
        return folder;
    }
    if (error_is(failure, LLCL_ERROR_BUSY))
        fail(error, LLCL_ERROR_BUSY, "another llcl is already testing M%u in %s", p, folder->path);
    else
        error_pass_on(error, &failure);
    folder_close(folder);
    return NULL;
}

void folder_close(Folder *folder)
{
    g_clear_pointer(&folder->claim, claim_release);
    g_free(folder->path);
    g_free(folder);
}

static bool check_saved(const Folder *folder, const Checkpoint *saved, uint32_t iteration,
                        GError **error)
{
    return (saved->iteration == iteration && saved->task.kind == folder->kind) ||
           fail(error, LLCL_ERROR_DAMAGED, "it is for iteration %u of the %s test",
                saved->iteration, saved->task.kind->name);
}

/* Sets *checkpoint, to NULL if the file was damaged and has been set aside. */
static bool read_or_set_aside(Folder *folder, uint32_t iteration, bool checks_residue,
                              Checkpoint **checkpoint, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *path = checkpoint_path(folder, iteration);
    *checkpoint = checkpoint_read(path, folder->p, &failure);
    if (*checkpoint && check_saved(folder, *checkpoint, iteration, &failure) &&
        (!checks_residue || job_check_saved(*checkpoint, &failure)))
        return true;
    if (*checkpoint)
        g_prefix_error(&failure, "%s cannot be used: ", path);
    checkpoint_assign(checkpoint, NULL);
    if (!error_is(failure, LLCL_ERROR_DAMAGED))
        return error_pass_on(error, &failure);
    g_autofree char *aside = file_set_aside(path, "damaged", error);
    if (aside)
        notify(folder->notice, TROUBLE "%s; it is now %s", failure->message, aside);
    return aside;
}

bool folder_load(Folder *folder, uint32_t last_iteration, Checkpoint **checkpoint, GError **error)
{
    *checkpoint = NULL;
    g_autoptr(GError) failure = NULL;
    g_autoptr(GArray) iterations = list_iterations(folder, &failure);
    for (unsigned i = iterations->len; i-- > 0 && !*checkpoint;) {
        const uint32_t iteration = g_array_index(iterations, uint32_t, i);
        /* A name past the end of the test is foreign, and must not pass for progress. */
        if ((iteration <= last_iteration ||
             iteration > job_most_iterations(folder->kind, folder->p)) &&
            !read_or_set_aside(folder, iteration, true, checkpoint, error))
            return false;
    }
    return error_pass_on(error, &failure);
}

bool folder_furthest(const Folder *folder, uint32_t *iteration, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GArray) iterations = list_iterations(folder, &failure);
    *iteration = iterations->len ? g_array_index(iterations, uint32_t, iterations->len - 1) : 0;
    return error_pass_on(error, &failure);
}

/* Only files that have just been read back count as kept. A failure here only leaves extra files.
 */
static void prune(Folder *folder, unsigned keep)
{
    g_autoptr(GArray) iterations = list_iterations(folder, NULL);
    if (iterations->len <= keep)
        return;
    unsigned kept = 0;
    bool has_passed = false;
    for (unsigned i = iterations->len; i-- > 0;) {
        const uint32_t iteration = g_array_index(iterations, uint32_t, i);
        g_autoptr(Checkpoint) checkpoint = NULL;
        if (!read_or_set_aside(folder, iteration, false, &checkpoint, NULL) || !checkpoint)
            continue;
        g_autofree char *path = checkpoint_path(folder, iteration);
        if (kept++ >= keep && (has_passed || !checkpoint->jacobi_passed))
            g_unlink(path);
        has_passed |= checkpoint->jacobi_passed;
    }
}

bool folder_save(Folder *folder, const Checkpoint *checkpoint, unsigned keep, GError **error)
{
    g_autofree char *path = checkpoint_path(folder, checkpoint->iteration);
    if (!checkpoint_write(checkpoint, path, error))
        return false;
    prune(folder, keep);
    return true;
}

/* From the earliest, so that a crash on the way leaves the test where it was. */
bool folder_set_aside(Folder *folder, uint32_t first_iteration, const char *reason, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GArray) iterations = list_iterations(folder, &failure);
    for (unsigned i = 0; i < iterations->len; i++) {
        if (g_array_index(iterations, uint32_t, i) < first_iteration)
            continue;
        g_autofree char *path = checkpoint_path(folder, g_array_index(iterations, uint32_t, i));
        g_autofree char *aside = file_set_aside(path, reason, error);
        if (!aside)
            return false;
    }
    return error_pass_on(error, &failure);
}

char *folder_read_post(const char *dir, uint32_t p)
{
    g_autofree char *name = folder_name(dir, p), *path = g_build_filename(name, "lock", NULL);
    return claim_read(path);
}

Checkpoint *folder_peek(const char *dir, uint32_t p, const JobKind *kind, bool whole)
{
    g_autofree char *name = folder_name(dir, p);
    const Folder folder = {.path = name, .p = p, .kind = kind};
    g_autoptr(GArray) iterations = list_iterations(&folder, NULL);
    for (unsigned i = iterations->len; i-- > 0;) {
        g_autofree char *path = checkpoint_path(&folder, g_array_index(iterations, uint32_t, i));
        g_autoptr(Checkpoint) checkpoint =
            whole ? checkpoint_read(path, p, NULL) : checkpoint_peek(path);
        if (checkpoint && checkpoint->p == p && checkpoint->task.kind == kind)
            return g_steal_pointer(&checkpoint);
    }
    return NULL;
}

bool folder_mark_queued(Folder *folder, GError **error)
{
    g_autofree char *path = folder_file(folder->path, folder->kind, "queued");
    return file_touch(path, error);
}

bool folder_is_queued(const Folder *folder)
{
    g_autofree char *path = folder_file(folder->path, folder->kind, "queued");
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

void folder_unmark_queued(const char *dir, uint32_t p, const JobKind *kind)
{
    g_autofree char *name = folder_name(dir, p), *path = folder_file(name, kind, "queued");
    g_unlink(path);
}

GArray *folder_list(const char *dir)
{
    return file_list_numbers(dir, "llcl-[1-9][0-9]{0,9}", NULL);
}
