#include "base/claim.h"

#include "base/file.h"
#include "os/lock.h"

#include <string.h>

#define MAX_POST_BYTES 65536

struct Claim {
    char *path;
    char *current_dir; /* What a relative path starts from, or NULL. */
    char *post;
    OsFile *file; /* NULL after a failure to renew. */
};

static bool take(Claim *claim, GError **error)
{
    g_autoptr(OsFile) file = os_file_open(claim->path, OS_TO_CHANGE_OR_CREATE, error);
    if (!file)
        return file_fail(error, "open", claim->path);
    g_autoptr(GError) reason = NULL;
    if (os_lock_take(file, claim->path, &reason)) {
        claim->file = g_steal_pointer(&file);
        return true;
    }
    if (reason->code == G_FILE_ERROR_AGAIN)
        return fail(error, LLCL_ERROR_BUSY, "another llcl holds %s", claim->path);
    return fail(error, LLCL_ERROR_FILE, "cannot lock %s: %s", claim->path, reason->message);
}

Claim *claim_take(const char *path, GError **error)
{
    g_autoptr(Claim) claim = g_new(Claim, 1);
    *claim = (Claim){.path = g_strdup(path),
                     .current_dir = g_path_is_absolute(path) ? NULL : os_folder_current()};
    return take(claim, error) ? g_steal_pointer(&claim) : NULL;
}

void claim_release(Claim *claim)
{
    os_file_close(claim->file);
    g_free(claim->path);
    g_free(claim->current_dir);
    g_free(claim->post);
    g_free(claim);
}

bool claim_is_lost(const Claim *claim)
{
    return os_lock_is_lost(claim->file, claim->path);
}

/* Nothing can be created in a current folder that has been deleted. */
static bool renew_current_dir(const Claim *claim, GError **error)
{
    g_autofree char *now = os_folder_current();
    return now || !claim->current_dir ||
           (file_make_dir(claim->current_dir, 0777, error) &&
            file_enter_dir(claim->current_dir, "enter", error));
}

bool claim_renew(Claim *claim, GError **error)
{
    g_clear_pointer(&claim->file, os_file_close);
    g_autofree char *dir = g_path_get_dirname(claim->path);
    if (!renew_current_dir(claim, error) || !file_make_dir(dir, 0777, error) || !take(claim, error))
        return false;
    if (claim->post)
        claim_post(claim, claim->post);
    return true;
}

/* The final zero hides the rest of a longer post. */
void claim_post(Claim *claim, const char *text)
{
    char *copy = g_strdup(text);
    g_free(claim->post);
    claim->post = copy;
    os_file_post(claim->file, copy, strlen(copy) + 1);
}

char *claim_read(const char *path)
{
    g_autoptr(OsFile) file = os_file_open(path, OS_TO_READ, NULL);
    g_autoptr(GBytes) post = file && os_lock_is_taken(file, path)
                                 ? file_read_from(file, path, MAX_POST_BYTES, NULL)
                                 : NULL;
    return post ? g_strdup(g_bytes_get_data(post, NULL)) : NULL;
}
