#include "base/claim.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define MAX_POST_BYTES 65536

struct Claim {
    char *path;
    char *current_dir; /* What a relative path starts from, or NULL. */
    char *post;
    int file;
    int stand_in; /* A socket, where the file cannot be locked; or -1. */
};

static bool lacks_locks(int reason)
{
    return reason == ENOLCK || reason == ENOSYS || reason == EOPNOTSUPP || reason == EINVAL;
}

/* The name of an abstract socket is, like a lock, held by one process and freed when that ends. */
static struct sockaddr_un stand_in_for(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *hash =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, real ? real : path, -1);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "llcl-%s", hash);
    return address;
}

static bool take_stand_in(Claim *claim)
{
    const struct sockaddr_un address = stand_in_for(claim->path);
    claim->stand_in = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return claim->stand_in >= 0 &&
           bind(claim->stand_in, (const struct sockaddr *)&address, sizeof address) == 0;
}

static bool is_stand_in_taken(const char *path)
{
    const struct sockaddr_un address = stand_in_for(path);
    const int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return false;
    const bool is_taken = connect(probe, (const struct sockaddr *)&address, sizeof address) == 0;
    close(probe);
    return is_taken;
}

static void let_go(Claim *claim)
{
    if (claim->file >= 0)
        close(claim->file);
    if (claim->stand_in >= 0)
        close(claim->stand_in);
    claim->file = claim->stand_in = -1;
}

static bool take(Claim *claim, GError **error)
{
    claim->file = file_open_or_create(claim->path, O_RDWR);
    if (claim->file < 0)
        return file_fail(error, "open", claim->path);
    if (fcntl(claim->file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 ||
        (lacks_locks(errno) && take_stand_in(claim)))
        return true;
    if (errno == EAGAIN || errno == EACCES || errno == EADDRINUSE)
        fail(error, LLCL_ERROR_BUSY, "another llcl holds %s", claim->path);
    else
        file_fail(error, "lock", claim->path);
    let_go(claim);
    return false;
}

Claim *claim_take(const char *path, GError **error)
{
    g_autoptr(Claim) claim = g_new(Claim, 1);
    *claim =
        (Claim){g_strdup(path), g_path_is_absolute(path) ? NULL : getcwd(NULL, 0), NULL, -1, -1};
    return take(claim, error) ? g_steal_pointer(&claim) : NULL;
}

void claim_release(Claim *claim)
{
    let_go(claim);
    g_free(claim->path);
    free(claim->current_dir);
    g_free(claim->post);
    g_free(claim);
}

bool claim_is_lost(const Claim *claim)
{
    struct stat named, held;
    if (stat(claim->path, &named) != 0)
        return errno == ENOENT || errno == ESTALE;
    if (fstat(claim->file, &held) != 0)
        return errno == EBADF || errno == ESTALE;
    return named.st_ino != held.st_ino || named.st_dev != held.st_dev;
}

/* Nothing can be created in a current folder that has been deleted. */
static bool renew_current_dir(const Claim *claim, GError **error)
{
    g_autofree char *now = getcwd(NULL, 0);
    return now || !claim->current_dir ||
           (file_make_dir(claim->current_dir, 0777, error) &&
            (chdir(claim->current_dir) == 0 || file_fail(error, "enter", claim->current_dir)));
}

bool claim_renew(Claim *claim, GError **error)
{
    let_go(claim);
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
    if (pwrite(claim->file, copy, strlen(copy) + 1, 0) < 0)
        g_debug("cannot post: %s", g_strerror(errno));
}

char *claim_read(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct flock holder = {.l_type = F_RDLCK};
    const bool is_locked = fcntl(file, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
    g_autoptr(GBytes) post = is_locked || is_stand_in_taken(path)
                                 ? file_read_from(file, path, MAX_POST_BYTES, NULL)
                                 : NULL;
    close(file);
    return post ? g_strdup(g_bytes_get_data(post, NULL)) : NULL;
}
