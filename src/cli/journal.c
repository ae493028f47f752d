#include "cli/journal.h"

#include "base/file.h"
#include "cli/output.h"
#include "daemon/hook.h"
#include "jobs/kind.h"
#include "store/log.h"
#include "store/tally.h"

#include <string.h>

/* The log takes a residue this often, and the tally and AutoPrimeNet hear at least this often. */
#define PACE_US G_TIME_SPAN_MINUTE

#define CLIENT_NAME "llcl "
#define CLIENT_SOURCE CLIENT_NAME LLCL_VERSION ": "

static GMutex lock;
static Journal current; /* Its texts are interned. */
static int64_t logged_us = -PACE_US, tallied_us;
static uint32_t tallied; /* Iterations. */
static bool has_started;

/* The hook must not hear of its own failures. */
static _Thread_local bool is_about_hook;

static bool write_log(int worker, const char *text, bool is_error, GError **error)
{
    if (!current.dir)
        return true;
    g_autofree char *path = g_build_filename(current.dir, LOG_NAME, NULL);
    g_autofree char *source = worker >= 0 ? g_strdup_printf("[worker %d] ", worker) : g_strdup("");
    return log_append(path, source, text, is_error, error);
}

static void write_client_log(const char *text)
{
    if (current.client_log_path)
        log_append(current.client_log_path, CLIENT_SOURCE, text, false, NULL);
}

static void send_event(json_t *event, int worker)
{
    if (worker >= 0)
        json_object_set_new(event, "worker", json_integer(worker));
    if (current.p)
        json_object_set_new(event, "exponent", json_integer(current.p));
    if (current.send)
        current.send(event);
    else
        json_decref(event);
}

static void hear(const OutputLine *line)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    const bool is_progress = g_strcmp0(line->type, "progress") == 0;
    if (line->type)
        write_client_log(line->text);
    if (is_progress && g_get_monotonic_time() - logged_us < PACE_US)
        return;
    if (is_progress)
        logged_us = g_get_monotonic_time();
    write_log(line->worker, line->text, line->is_error, NULL);
    g_autofree char *message = g_utf8_make_valid(line->text, -1);
    if (line->is_error && !is_about_hook)
        send_event(json_pack("{ss ss}", "type", "error", "message", message), line->worker);
}

/* A log that PRPLL left must not be rotated away. And without a file, AutoPrimeNet would not notice
 * a job that never gets going. */
static void begin_client_log(const char *path)
{
    g_autoptr(GBytes) old = file_read_kept(path, 2 * LOG_MAX_BYTES, NULL);
    if (old && strstr(g_bytes_get_data(old, NULL), " " CLIENT_NAME))
        return;
    if (os_path_status(path).bytes)
        g_free(file_set_aside(path, "earlier", NULL));
    write_client_log("progress and results follow; the rest is in " LOG_NAME);
}

void journal_open(Journal journal)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    current = journal;
    current.dir = g_intern_string(journal.dir);
    current.client_log_path = g_intern_string(journal.client_log_path);
    if (journal.client_log_path)
        begin_client_log(journal.client_log_path);
    output_set_listener(hear);
}

static void tell_of_hook(const char *message)
{
    is_about_hook = true;
    output_noticef(TROUBLE "%s", message);
    is_about_hook = false;
}

static char *find_program(const char *program, const char *dir, const char *start_dir)
{
    g_autofree char *folder = g_canonicalize_filename(dir, NULL);
    g_autofree char *path = g_canonicalize_filename(program, folder);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&path);
    char *found = strchr(program, '/') ? NULL : g_find_program_in_path(program);
    return found ? found : g_canonicalize_filename(program, start_dir);
}

void journal_set_hook(const char *program, const char *dir, const char *start_dir)
{
    g_autofree char *path = program ? find_program(program, dir, start_dir) : NULL;
    hook_set(path, dir, tell_of_hook);
    if (path && !g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        notify(tell_of_hook,
               "the hook %s is not there or not executable; it is one program, without arguments",
               path);
}

bool journal_note(const char *text, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return write_log(-1, text, false, error);
}

void journal_set_exponent(uint32_t p)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    current.p = p;
}

void journal_start(const Checkpoint *from)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (has_started)
        return;
    has_started = true;
    tallied = checkpoint_reach(from);
    tallied_us = g_get_monotonic_time();
}

/* Work that is done again after an error counts once. */
static void tally_up_to(uint32_t iteration)
{
    if (current.dir && has_started && iteration > tallied)
        tally_add(current.dir, iteration - tallied);
    tallied = MAX(tallied, iteration);
    tallied_us = g_get_monotonic_time();
}

void journal_progress(const Progress *progress)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (g_get_monotonic_time() - tallied_us < PACE_US)
        return;
    tally_up_to(progress->iteration);
    g_autofree char *text = g_strdup_printf("M%u%s is at iteration %u", progress->p,
                                            progress->task->kind->label, progress->iteration);
    write_client_log(text);
}

static void send_result(const Checkpoint *final, const char *type)
{
    const Summary summary = final->task.kind->summarise(final);
    g_free(summary.text);
    json_object_update_new(summary.object, json_pack("{ss so*}", "type", type, "result",
                                                     json_loads(final->result_line, 0, NULL)));
    send_event(summary.object, output_worker());
}

void journal_end(const RunOutcome *outcome)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    const Checkpoint *state = outcome->state;
    if (state)
        tally_up_to(checkpoint_reach(state));
    if (outcome->abandoned && outcome->device_lost)
        send_event(json_pack("{ss ss}", "type", "stalled", "message", "the device has hung"),
                   output_worker());
    if (state && state->reported)
        send_result(state, "result");
    if (state && state->result_line && state->result.is_prime)
        send_result(state, "prime");
}
