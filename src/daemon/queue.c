#include "daemon/queue.h"

#include "base/file.h"
#include "base/shared_file.h"
#include "peers/autoprimenet.h"
#include "store/folder.h"
#include "store/lock.h"

#include <string.h>

/* Locks are usually held for a moment only. */
#define QUIET_WAIT_US G_USEC_PER_SEC

static char *queue_path(const char *dir, const char *shared, const char *stem, int owner)
{
    g_autofree char *name =
        owner == QUEUE_SHARED ? g_strdup(shared) : g_strdup_printf("%s-%d.txt", stem, owner);
    return g_path_is_absolute(name) || g_str_equal(dir, ".") ? g_strdup(name)
                                                             : g_build_filename(dir, name, NULL);
}

char *queue_work_path(QueueNames names, int owner)
{
    return queue_path(names.dir, names.work, "worktodo", owner);
}

char *queue_results_path(QueueNames names, int owner)
{
    return queue_path(names.dir, names.results, "results", owner);
}

static int compare_owners(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

GArray *queue_list(const char *dir)
{
    GArray *owners = file_list_numbers(dir, "(worktodo|results)-(0|[1-9][0-9]{0,2})\\.txt", NULL);
    g_array_sort(g_array_append_vals(owners, (int[]){QUEUE_SHARED}, 1), compare_owners);
    for (unsigned i = owners->len - 1; i > 0; i--)
        if (g_array_index(owners, int, i) == g_array_index(owners, int, i - 1))
            g_array_remove_index(owners, i);
    return owners;
}

static int owner_unless_named(const char *dir, const char *name, const char *usual_name)
{
    g_auto(AutoPrimeNet) client = autoprimenet_look(dir);
    return client.is_per_worker && g_str_equal(name, usual_name) ? 0 : QUEUE_SHARED;
}

char *queue_destination(QueueNames names, int owner)
{
    return queue_results_path(names,
                              owner == QUEUE_SHARED
                                  ? owner_unless_named(names.dir, names.results, QUEUE_RESULTS_NAME)
                                  : owner);
}

int queue_for_new_work(QueueNames names)
{
    return owner_unless_named(names.dir, names.work, QUEUE_WORK_NAME);
}

char *queue_check_worker(QueueNames names, int owner, unsigned n_workers)
{
    g_autofree char *path = queue_work_path(names, owner);
    g_autoptr(WorkList) list = owner >= (int)n_workers ? work_file_read(path, NULL) : NULL;
    if (!list || list->jobs->len == 0)
        return NULL;
    return g_strdup_printf(
        "%s has no worker; give `llcl run` more devices with --device, or move its "
        "lines to worktodo-0.txt and lower AutoPrimeNet's --num-workers",
        path);
}

Queue *queue_new(QueueNames names, int owner, NoticeFunction notice)
{
    Queue *queue = g_new(Queue, 1);
    *queue = (Queue){.dir = names.dir,
                     .owner = owner,
                     .path = queue_work_path(names, owner),
                     .results_path = queue_results_path(names, owner),
                     .notice = notice,
                     .finished = g_array_new(false, false, sizeof(Job)),
                     .postponed = g_array_new(false, false, sizeof(Job)),
                     .skipped = g_hash_table_new(NULL, NULL),
                     .told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return queue;
}

void queue_free(Queue *queue)
{
    g_free(queue->path);
    g_free(queue->results_path);
    g_clear_pointer(&queue->list, work_list_free);
    g_array_unref(queue->finished);
    g_array_unref(queue->postponed);
    g_hash_table_unref(queue->skipped);
    g_hash_table_unref(queue->told);
    g_clear_error(&queue->trouble);
    g_free(queue);
}

/* The first is work_file_merge's own. The last is Prime95's, and what Notepad makes of the second.
 */
char **queue_additions_paths(const char *work_path)
{
    static const char *const suffixes[] = {".add.taken", ".add", ".add.txt"};
    const size_t stem =
        strlen(work_path) - (g_str_has_suffix(work_path, ".txt") ? strlen(".txt") : 0);
    char **paths = g_new0(char *, G_N_ELEMENTS(suffixes) + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        paths[i] = g_strdup_printf("%.*s%s", (int)stem, work_path, suffixes[i]);
    return paths;
}

/* Keeps the first failure of a refresh. */
static GError **first(GError **failure)
{
    return *failure ? NULL : failure;
}

/* Returns false if an additions file is still being written. */
static bool take_additions(Queue *queue, GError **failure)
{
    bool is_settled = true;
    g_auto(GStrv) paths = queue_additions_paths(queue->path);
    for (char **path = paths; *path; path++) {
        if (!file_is_named(*path))
            continue;
        if (shared_file_is_fresh(*path) && shared_file_writers(*path) != WRITERS_SOME)
            is_settled = false;
        else
            work_file_merge(queue->path, *path, paths[0], queue->notice, first(failure));
    }
    return is_settled;
}

static void tell_bad_lines(Queue *queue)
{
    const GArray *lines = queue->list->bad_lines;
    for (unsigned i = 0; i < lines->len; i++) {
        const BadLine *bad = &g_array_index(lines, BadLine, i);
        if (g_hash_table_add(queue->told, g_strdup(bad->text)))
            notify(queue->notice, TROUBLE "%s:%u: %s; the line stays, and is skipped", queue->path,
                   bad->line, bad->cause);
    }
}

/* A last line with no end may be the start of a longer one. Returns whether it held anything. */
static bool hold_back_open_line(WorkList *list)
{
    GArray *jobs = list->jobs, *bad = list->bad_lines;
    const unsigned before = jobs->len + bad->len;
    if (jobs->len && g_array_index(jobs, Job, jobs->len - 1).line == list->open_line)
        g_array_set_size(jobs, jobs->len - 1);
    if (bad->len && g_array_index(bad, BadLine, bad->len - 1).line == list->open_line)
        g_array_set_size(bad, bad->len - 1);
    return jobs->len + bad->len < before;
}

static void read_if_changed(Queue *queue, GError **failure)
{
    const OsStatus status = os_path_status(queue->path);
    if (status.kind != OS_UNREACHABLE && queue->list && !queue->is_settling &&
        memcmp(status.version, queue->status.version, sizeof status.version) == 0)
        return;
    queue->status = status;
    g_clear_pointer(&queue->list, work_list_free);
    queue->list = work_file_read(queue->path, first(failure));
    const bool is_open = queue->list && queue->list->open_line;
    const bool has_writer = is_open && shared_file_writers(queue->path) == WRITERS_SOME;
    queue->is_settling = (has_writer || (is_open && shared_file_is_fresh(queue->path))) &&
                         hold_back_open_line(queue->list);
    if (queue->is_settling && has_writer)
        work_file_fail_unfinished(queue->path, first(failure));
    if (queue->list)
        tell_bad_lines(queue);
}

/* A later job of the same kind and exponent has its files under the same names. */
static bool may_need_files(const Queue *queue, const Job *done)
{
    for (unsigned i = 0; queue->list && i < queue->list->jobs->len; i++) {
        const Job *job = &g_array_index(queue->list->jobs, Job, i);
        if (job->p == done->p && job->task.kind == done->task.kind)
            return true;
    }
    return !queue->list;
}

static void remove_finished(Queue *queue, GError **failure)
{
    const bool can_cut =
        queue->list && queue->list->has_blanked && shared_file_writers(queue->path) != WRITERS_SOME;
    if ((queue->finished->len == 0 && !can_cut) ||
        !work_file_remove(queue->path, queue->finished, first(failure)))
        return;
    queue->is_settling = true;
    read_if_changed(queue, failure);
    for (unsigned i = 0; i < queue->finished->len; i++) {
        const Job *job = &g_array_index(queue->finished, Job, i);
        const JobKind *kind = job->task.kind;
        folder_unmark_queued(queue->dir, job->p, kind);
        g_autoptr(Checkpoint) final = kind->clean_up && !may_need_files(queue, job)
                                          ? folder_peek(queue->dir, job->p, kind, false)
                                          : NULL;
        if (final)
            kind->clean_up(queue->dir, final);
    }
    g_array_set_size(queue->finished, 0);
}

static void move_postponed(Queue *queue, GError **failure)
{
    while (queue->postponed->len &&
           work_file_move_to_end(queue->path, &g_array_index(queue->postponed, Job, 0),
                                 queue->notice, first(failure))) {
        g_array_remove_index(queue->postponed, 0);
        queue->is_settling = true;
        read_if_changed(queue, failure);
    }
}

/* The time runs from the first failure, so that causes which take turns are told too. */
static void note_trouble(Queue *queue, GError *failure)
{
    if (!queue->trouble) {
        queue->trouble_us = g_get_monotonic_time();
        queue->told_codes = 0;
    }
    g_clear_error(&queue->trouble);
    queue->trouble = failure;
    if (failure && !(queue->told_codes & 1U << failure->code) &&
        g_get_monotonic_time() - queue->trouble_us >= QUIET_WAIT_US) {
        notify(queue->notice, "%swaiting: %s", error_is(failure, LLCL_ERROR_BUSY) ? "" : TROUBLE,
               failure->message);
        queue->told_codes |= 1U << failure->code;
    }
}

void queue_refresh(Queue *queue)
{
    GError *failure = NULL;
    /* Additions come first: if a crash left them in both files, they must be found there whole. */
    const bool is_settled = take_additions(queue, &failure);
    read_if_changed(queue, &failure);
    remove_finished(queue, &failure);
    move_postponed(queue, &failure);
    queue->is_settling |= !is_settled;
    note_trouble(queue, failure);
}

void queue_finish(Queue *queue, const Job *job)
{
    Job done = *job;
    /* The line may have gained its ID while the test ran. */
    g_autoptr(Checkpoint) final = folder_peek(queue->dir, job->p, job->task.kind, false);
    if (final && final->result_line)
        task_set_aid(&done.task, final->task.aid);
    g_array_append_val(queue->finished, done);
}

void queue_postpone(Queue *queue, const Job *job)
{
    g_array_append_vals(queue->postponed, job, 1);
    g_hash_table_add(queue->skipped, GUINT_TO_POINTER(job->p));
}

static bool has_exponent(const GArray *jobs, uint32_t p)
{
    for (unsigned i = 0; i < jobs->len; i++)
        if (!p || g_array_index(jobs, Job, i).p == p)
            return true;
    return false;
}

bool queue_is_changing(const Queue *queue, uint32_t p)
{
    return has_exponent(queue->finished, p) || has_exponent(queue->postponed, p);
}

void queue_clear_locks(const Queue *queue)
{
    lock_clear_stale(queue->path);
    lock_clear_stale(queue->results_path);
    g_auto(GStrv) paths = queue_additions_paths(queue->path);
    for (char **path = paths; *path; path++)
        lock_clear_stale(*path);
}
