#include "daemon/presence.h"

#define FORMAT "[i I I b b O O]"

/* A post may be read before or while it is written. */
#define TRIES 10
#define PAUSE_US 5000

static char *claim_path(const char *dir)
{
    return g_build_filename(dir, ".daemon.llcl", NULL);
}

Claim *presence_claim(const char *dir, GError **error)
{
    g_autofree char *path = claim_path(dir);
    g_autoptr(GError) failure = NULL;
    static Claim *claim;
    claim = claim_take(path, &failure);
    g_autofree char *place = g_canonicalize_filename(dir, NULL);
    if (error_is(failure, LLCL_ERROR_BUSY))
        fail(
            error, LLCL_ERROR_BUSY,
            "another `llcl run` is already working in %s; one serves all devices with --device all",
            place);
    else
        error_pass_on(error, &failure);
    return claim;
}

void presence_post(Claim *claim, const Presence *presence)
{
    json_auto_t *post =
        json_pack(FORMAT, presence->pid, (json_int_t)presence->token, (json_int_t)presence->time_us,
                  presence->is_paused, presence->is_stopping, presence->workers, presence->answers);
    g_autofree char *text = json_dumps(post, 0);
    claim_post(claim, text);
}

static bool decode(Presence *presence, const char *text)
{
    json_auto_t *post = json_loads(text, 0, NULL);
    json_int_t token, time_us;
    int pid, is_paused, is_stopping;
    json_t *workers, *answers;
    if (json_unpack(post, FORMAT, &pid, &token, &time_us, &is_paused, &is_stopping, &workers,
                    &answers))
        return false;
    *presence = (Presence){pid, (uint32_t)token, time_us, is_paused, is_stopping, workers, answers};
    return true;
}

/* Version 0.1.0 posts its process number, then a line for each device. */
static void decode_first_version(Presence *presence, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_auto(GStrv) lines = g_strsplit(valid, "\n", 0);
    *presence = (Presence){.pid = (int)g_ascii_strtoll(text, NULL, 10),
                           .time_us = g_get_real_time(),
                           .workers = json_array()};
    for (unsigned i = 1; i < g_strv_length(lines); i++)
        json_array_append_new(presence->workers, json_pack("{ss}", "device", lines[i]));
}

bool presence_find(Presence *presence, const char *dir)
{
    *presence = (Presence){0};
    g_autofree char *path = claim_path(dir);
    for (unsigned tries = 1;; tries++) {
        g_autofree char *text = claim_read(path);
        if (!text || decode(presence, text))
            return text;
        if (tries == TRIES) {
            decode_first_version(presence, text);
            return true;
        }
        g_usleep(PAUSE_US);
    }
}

void presence_clear(Presence *presence)
{
    json_decref(presence->workers);
    json_decref(presence->answers);
}

const char *presence_of_worker(const Presence *presence, size_t worker, const char *key)
{
    return json_string_value(json_object_get(json_array_get(presence->workers, worker), key));
}
