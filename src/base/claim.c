#include "base/claim.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static int take(const char *path, int command, GError **error)
{
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) {
        file_fail(error, "create", path);
        return -1;
    }
    if (fcntl(file, command, &(struct flock){.l_type = F_WRLCK}) == 0)
        return file;
    if (errno == EAGAIN || errno == EACCES)
        fail(error, LLCL_ERROR_BUSY, "another llcl holds %s", path);
    else
        file_fail(error, "lock", path);
    close(file);
    return -1;
}

int claim_take(const char *path, GError **error)
{
    return take(path, F_OFD_SETLK, error);
}

int claim_await(const char *path, GError **error)
{
    return take(path, F_OFD_SETLKW, error);
}

/* The final zero hides the rest of a longer post. */
void claim_post(int claim, const char *text)
{
    if (pwrite(claim, text, strlen(text) + 1, 0) < 0)
        g_debug("cannot post: %s", g_strerror(errno));
}

char *claim_read(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct flock holder = {.l_type = F_RDLCK};
    char *post = NULL;
    if (fcntl(file, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK)
        g_file_get_contents(path, &post, NULL, NULL);
    close(file);
    return post;
}
