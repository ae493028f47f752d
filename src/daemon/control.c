#include "daemon/control.h"

#include "base/file.h"

#include <glib/gstdio.h>

/* The daemon's token, a random number, the order and the exponent. */
#define PREFIX ".request-"
#define NAME PREFIX "%u-%u-%u-%u.llcl"
#define PATTERN "\\" PREFIX "([0-9]{1,10}-){3}[0-9]{1,10}\\.llcl"

#define POLL_US 10000
#define QUIET_US (3 * G_USEC_PER_SEC / 2)

/* A daemon that has not seen a request by then is not going to. */
#define UNSEEN_US (10 * G_USEC_PER_SEC)

#define MAX_ANSWER_BYTES 1000

GArray *control_list(const char *dir, uint32_t token)
{
    GArray *requests = g_array_new(false, false, sizeof(ControlRequest));
    g_autoptr(GPtrArray) paths = file_list(dir, PATTERN, NULL);
    for (unsigned i = 0; paths && i < paths->len; i++) {
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        g_auto(GStrv) parts = g_strsplit(name, "-", 0);
        const uint64_t order = g_ascii_strtoull(parts[3], NULL, 10);
        if (g_ascii_strtoull(parts[1], NULL, 10) != token || order >= N_ORDERS) {
            g_unlink(paths->pdata[i]);
            continue;
        }
        const ControlRequest request = {g_steal_pointer(&paths->pdata[i]), (Order)order,
                                        (uint32_t)g_ascii_strtoull(parts[4], NULL, 10)};
        g_array_append_val(requests, request);
    }
    return requests;
}

void control_answer(json_t *answers, const ControlRequest *request, const char *text,
                    const GError *failure)
{
    g_autofree char *name = g_path_get_basename(request->path);
    g_autofree char *start = g_strndup(failure ? failure->message : text, MAX_ANSWER_BYTES);
    g_autofree char *valid = start ? g_utf8_make_valid(start, -1) : NULL;
    json_object_set_new(answers, name,
                        json_pack("{ss* so*}", "text", valid, "error",
                                  failure ? json_integer(failure->code) : NULL));
}

static char *refuse(GError **error, const char *reason, const char *dir)
{
    fail(error, LLCL_ERROR_FILE, "%s in %s", reason, dir);
    return NULL;
}

static char *await_answer(const char *dir, const char *name, uint32_t token, Order order,
                          NoticeFunction notice, GError **error)
{
    const bool is_stop = order == ORDER_STOP || order == ORDER_STOP_AFTER_JOB;
    const int64_t start_us = g_get_monotonic_time();
    for (bool is_seen = false, has_told = false;; g_usleep(has_told ? 10 * POLL_US : POLL_US)) {
        g_auto(Presence) daemon;
        if (!presence_find(&daemon, dir) || (daemon.token && daemon.token != token))
            return is_stop ? g_strdup("`llcl run` has stopped.")
                           : refuse(error, "`llcl run` has ended meanwhile", dir);
        const json_t *answer = json_object_get(daemon.answers, name);
        const json_t *code = json_object_get(answer, "error");
        const char *text = json_string_value(json_object_get(answer, "text"));
        if (text && code) {
            fail(error, (LlclError)json_integer_value(code), "%s", text);
            return NULL;
        }
        if (text)
            return g_strdup(text);
        is_seen |= answer != NULL;
        const int64_t waited_us = g_get_monotonic_time() - start_us;
        if (!is_seen && waited_us > UNSEEN_US)
            return refuse(error, "`llcl run` does not answer", dir);
        if (!has_told && waited_us > QUIET_US) {
            notice(!is_seen                        ? "waiting for `llcl run` to answer"
                   : order == ORDER_STOP_AFTER_JOB ? "`llcl run` will stop once its running jobs "
                                                     "are done, also if this wait is interrupted"
                                                   : "waiting for the running jobs to be saved");
            has_told = true;
        }
    }
}

char *control_send(const char *dir, Order order, uint32_t p, NoticeFunction notice, GError **error)
{
    g_auto(Presence) daemon;
    if (!presence_find(&daemon, dir))
        return refuse(error, "`llcl run` is not running", dir);
    if (!daemon.token)
        return refuse(error, "an older `llcl run`, which only a signal stops, is running", dir);
    g_autofree char *name = g_strdup_printf(NAME, daemon.token, g_random_int(), order, p);
    g_autofree char *path = g_build_filename(dir, name, NULL);
    g_autoptr(OsFile) file = os_file_open(path, OS_TO_CHANGE_OR_CREATE, error);
    if (!file) {
        file_fail(error, "tell `llcl run` anything without writing to", dir);
        return NULL;
    }
    g_clear_pointer(&file, os_file_close);
    char *answer = await_answer(dir, name, daemon.token, order, notice, error);
    g_unlink(path);
    return answer;
}
