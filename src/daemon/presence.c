#include "daemon/presence.h"

#include "os/process.h"

/* The post is the process number, then a line for each device. */
static char *claim_path(const char *dir)
{
    return g_build_filename(dir, ".daemon.llcl", NULL);
}

Claim *presence_claim(const char *dir, char *const *devices, GError **error)
{
    g_autofree char *path = claim_path(dir), *names = g_strjoinv("\n", (char **)devices);
    g_autofree char *post = g_strdup_printf("%d\n%s", os_process_id(), names);
    g_autoptr(GError) failure = NULL;
    Claim *claim = claim_take(path, &failure);
    g_autofree char *place = g_canonicalize_filename(dir, NULL);
    if (claim)
        claim_post(claim, post);
    else if (error_is(failure, LLCL_ERROR_BUSY))
        fail(
            error, LLCL_ERROR_BUSY,
            "another `llcl run` is already working in %s; one serves all devices with --device all",
            place);
    else
        error_pass_on(error, &failure);
    return claim;
}

char **presence_find(const char *dir, int *pid)
{
    g_autofree char *path = claim_path(dir), *post = claim_read(path);
    if (!post)
        return NULL;
    char *rest;
    *pid = (int)g_ascii_strtoll(post, &rest, 10);
    g_autofree char *names = g_utf8_make_valid(rest + (*rest == '\n'), -1);
    return g_strsplit(names, "\n", 0);
}
