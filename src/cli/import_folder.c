#include "cli/import_folder.h"

#include "base/amount.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "peers/foreign.h"
#include "peers/foreign_folder.h"
#include "run/inputs.h"
#include "store/folder.h"

typedef struct {
    const char *path;
    Job job;
    uint32_t iteration;
} Save;

typedef struct {
    Settings *settings;
    const char *dir;
    GPtrArray *lines; /* To be queued, */
    GArray *jobs;     /* and the Job of each. */
    unsigned imports, failures;
} Move;

static bool is_same_test(const Job *a, const Job *b)
{
    return a->p == b->p && a->task.kind == b->task.kind;
}

static int furthest_first(const void *first, const void *second)
{
    const Save *a = first, *b = second;
    return a->job.p != b->job.p ? (a->job.p > b->job.p) - (a->job.p < b->job.p)
           : !is_same_test(&a->job, &b->job)
               ? g_strcmp0(a->job.task.kind->name, b->job.task.kind->name)
               : (a->iteration < b->iteration) - (a->iteration > b->iteration);
}

/* What the names of one test's saves have in common. */
static char *stem_of(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    const char *start = name + strcspn(name, DIGITS);
    return g_strndup(start, strcspn(start, ".-"));
}

/* A test with no sound save counts as a failure. */
static GArray *read_saves(Move *move, const GPtrArray *paths)
{
    GArray *saves = g_array_new(false, false, sizeof(Save));
    g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) sound = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_auto(Foreign) foreign;
        g_autoptr(GError) failure = NULL;
        g_hash_table_add(all, stem_of(path));
        if (!foreign_read(&foreign, path, &failure)) {
            output_noticef("passing over %s: %s", path, failure->message);
            continue;
        }
        const Checkpoint *state = foreign.state;
        const Save save = {path, {state->p, .task = state->task}, state->iteration};
        g_array_append_val(saves, save);
        g_hash_table_add(sound, stem_of(path));
    }
    move->failures = g_hash_table_size(all) - g_hash_table_size(sound);
    g_array_sort(saves, furthest_first);
    return saves;
}

/* llcl may have done a job since an earlier import of the same folder. */
static bool is_done_here(const Move *move, const Job *job)
{
    g_autoptr(Checkpoint) own =
        folder_peek(move->settings->run.storage.dir, job->p, job->task.kind, false);
    return own && own->result_line && !move->settings->run.request.fresh &&
           (!*job->task.aid || g_str_equal(job->task.aid, own->task.aid));
}

static void add_line(Move *move, const char *line, const Job *job)
{
    g_array_append_vals(move->jobs, job, 1);
    if (!is_done_here(move, job))
        g_ptr_array_add(move->lines, g_strdup(line));
}

/* A Cert starts from a file that was downloaded beside its line. */
static bool copy_start(const Move *move, const Job *job, GError **error)
{
    const JobKind *kind = job->task.kind;
    if (!kind->start_path || is_done_here(move, job))
        return true;
    const char *dir = move->settings->run.storage.dir;
    g_autofree char *from = kind->start_path(move->dir, job->p),
                    *to = kind->start_path(dir, job->p);
    g_autoptr(GBytes) start =
        file_is_named(to) ? NULL : file_read(from, mersenne_bytes(job->p), error);
    return start ? file_make_dir(dir, 0777, error) && file_replace(to, start, error) : !*error;
}

static bool read_lines(Move *move, GError **error)
{
    g_autoptr(GPtrArray) lines = foreign_folder_work_lines(move->dir, error);
    for (unsigned i = 0; lines && i < lines->len; i++) {
        const char *line = lines->pdata[i];
        Job job;
        g_autoptr(GError) failure = NULL;
        if (!work_line_parse(line, &job, &failure) || (job.p && !copy_start(move, &job, &failure)))
            output_noticef("leaving the line \"%.100s\": %s", line, failure->message);
        else if (job.p)
            add_line(move, line, &job);
    }
    return lines;
}

static bool has_line(const Move *move, const Job *job)
{
    for (unsigned i = 0; i < move->jobs->len; i++)
        if (is_same_test(&g_array_index(move->jobs, Job, i), job))
            return true;
    return false;
}

/* Some programs leave saves behind when a test ends. */
static bool is_wanted(const Move *move, const Save *save)
{
    const Job *job = &save->job;
    const JobKind *kind = job->task.kind;
    g_autoptr(Checkpoint) own = folder_peek(move->settings->run.storage.dir, job->p, kind, false);
    if (save->iteration == task_iterations(&job->task, job->p) ||
        (!has_line(move, job) && foreign_folder_has_result(move->dir, job->p, kind)))
        output_noticef("passing over M%u%s, which is finished", job->p, kind->label);
    else if (own && !move->settings->run.request.fresh)
        output_noticef(
            "passing over M%u%s, which llcl has at iteration %u; --fresh sets that aside", job->p,
            kind->label, checkpoint_reach(own));
    else
        return true;
    return false;
}

/* The saves from `save` to `end` are one test's. */
static void take_test(Move *move, const Save *save, const Save *end, ImportFunction *import)
{
    if (!is_wanted(move, save))
        return;
    for (; save < end; save++) {
        const bool is_listed = has_line(move, &save->job);
        const bool gets_line = !is_listed && !inputs_lack_factors(&save->job.task);
        g_autoptr(GError) failure = NULL;
        if (import(move->settings, save->path, is_listed || gets_line, &failure)) {
            g_autofree char *line = work_line_format(&save->job);
            if (gets_line)
                add_line(move, line, &save->job);
            move->imports++;
            return;
        }
        output_notice(failure->message);
    }
    move->failures++;
}

/* Whichever line of a test runs first takes its save, so one with no ID gives way to one with. */
static void settle_rival(const char *path, const Job *rival, const Job *job)
{
    g_autofree char *rival_line = work_line_format(rival), *line = work_line_format(job);
    if (g_str_equal(rival_line, line))
        return;
    g_autoptr(GArray) leaving =
        g_array_append_vals(g_array_new(false, false, sizeof(Job)), rival, 1);
    if (job_is_like(rival, job) && !*rival->task.aid && *job->task.aid &&
        work_file_remove(path, leaving, NULL))
        output_noticef("%s takes the place of %s in %s", line, rival_line, path);
    else
        output_noticef("warning: %s has %s, the same test as %s; the first to run takes any saved "
                       "work, so delete the one that you do not want",
                       path, rival_line, line);
}

static void settle_rivals(const Move *move, int owner)
{
    g_autofree char *path = queue_work_path(settings_queue_names(move->settings), owner);
    g_autoptr(WorkList) list = work_file_read(path, NULL);
    for (unsigned i = 0; list && i < list->jobs->len; i++)
        for (unsigned k = 0; k < move->jobs->len; k++) {
            const Job *rival = &g_array_index(list->jobs, Job, i),
                      *job = &g_array_index(move->jobs, Job, k);
            if (is_same_test(rival, job) && !is_done_here(move, job))
                settle_rival(path, rival, job);
        }
}

static bool queue_lines(Move *move, GError **error)
{
    g_ptr_array_add(move->lines, NULL);
    if (!add_command(move->settings, (char **)move->lines->pdata, error))
        return false;
    g_autoptr(GArray) owners = queue_list(move->settings->run.storage.dir);
    for (unsigned i = 0; i < owners->len; i++)
        settle_rivals(move, g_array_index(owners, int, i));
    output_noticef("%s is as it was; do not let the other program do the same work", move->dir);
    return true;
}

bool import_folder(Settings *settings, const char *dir, ImportFunction *import, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(Job));
    Move move = {settings, dir, .lines = lines, .jobs = jobs};
    g_autoptr(GPtrArray) paths = foreign_folder_saves(dir, 0, error);
    if (!paths || !read_lines(&move, error))
        return false;
    g_autoptr(GArray) saves = read_saves(&move, paths);
    for (unsigned first = 0, end = 1; first < saves->len; first = end++) {
        const Save *all = (Save *)saves->data;
        while (end < saves->len && is_same_test(&all[end].job, &all[first].job))
            end++;
        take_test(&move, all + first, all + end, import);
    }
    if (lines->len && !queue_lines(&move, error))
        return false;
    if (move.failures)
        return fail(error, LLCL_ERROR_USAGE, "%u of the tests in %s could not be imported",
                    move.failures, dir);
    return move.imports || lines->len ||
           fail(error, LLCL_ERROR_USAGE, "%s has %s", dir,
                saves->len || jobs->len ? "nothing left to take"
                                        : "no save or work of CUDALucas, PRPLL, Prime95 or Mlucas");
}
