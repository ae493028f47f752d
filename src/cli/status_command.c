/* llcl status: reads what the daemon and the tests leave in the folder, and takes no lock. */
#include "base/amount.h"
#include "base/background.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/overview.h"
#include "jobs/kinds.h"
#include "store/activity.h"
#include "store/census.h"
#include "store/folder.h"

/* The lines of each kind that the text shows; JSON has them all. */
#define SHOWN_LINES 10

#define WATCH_US (2 * G_USEC_PER_SEC)

typedef struct {
    uint32_t p;
    bool is_running;
    Activity activity; /* For a stopped test, from its checkpoint. */
} Test;

/* The time at which each worker will be free, for the finish times of the queue. */
typedef struct {
    double us_per_bit; /* An iteration's time over its exponent, which is nearly constant; or 0. */
    GArray *free_us;   /* Of double. */
} Workload;

static void add_stopped(GArray *tests, const char *dir, uint32_t p, const JobKind *kind)
{
    g_autoptr(Checkpoint) last = folder_peek(dir, p, kind, false);
    if (!last || last->result_line)
        return;
    const uint32_t reach = checkpoint_reach(last);
    const Test test = {p,
                       false,
                       {kind, -1, reach, checkpoint_total(last), errors_unexplained(last->errors),
                        (double)last->elapsed_us / MAX(reach, 1U), 0, last->task.factors}};
    g_array_append_val(tests, test);
}

static int running_first(const void *first, const void *second)
{
    const Test *a = first, *b = second;
    return a->is_running != b->is_running ? b->is_running - a->is_running
                                          : a->activity.worker - b->activity.worker;
}

/* After years of tests, this takes as long as reading their results, and so runs beside that. */
typedef struct {
    const char *dir;
    GArray *tests;
} Search;

static void find_tests(Background *background)
{
    Search *search = background_data(background);
    const char *dir = search->dir;
    GArray *tests = search->tests = g_array_new(false, false, sizeof(Test));
    g_autoptr(GArray) exponents = census_open_exponents(dir);
    for (unsigned i = 0; i < exponents->len; i++) {
        Test test = {.p = g_array_index(exponents, uint32_t, i)};
        g_autofree char *post = folder_read_post(dir, test.p);
        test.is_running = post && activity_decode(&test.activity, post);
        if (test.is_running)
            g_array_append_val(tests, test);
        for (const JobKind *const *kind = job_kinds; *kind; kind++)
            if (!test.is_running || *kind != test.activity.kind)
                add_stopped(tests, dir, test.p, *kind);
    }
    g_array_sort(tests, running_first);
}

static double time_left_us(const Activity *activity)
{
    return (activity->total - activity->iteration) * activity->us_per_iteration;
}

static int64_t whole_us(double duration_us)
{
    return (int64_t)CLAMP(duration_us, 0, 1e18);
}

static json_t *seconds_or_null(double duration_us)
{
    return duration_us > 0 ? json_integer(whole_us(duration_us) / G_USEC_PER_SEC) : json_null();
}

static void show_test(const Test *test, const char *device)
{
    const Activity *activity = &test->activity;
    const double left_us = time_left_us(activity);
    g_autoptr(GString) text = g_string_new(test->is_running ? "Running" : "Stopped");
    if (activity->worker >= 0)
        g_string_printf(text, "Worker %d (%s)", activity->worker, device ? device : "stopping");
    g_autofree char *number = task_name_number(test->p, activity->factors);
    g_string_append_printf(text, ": %s%s, %.2f%%", number, activity->kind->label,
                           100.0 * activity->iteration / MAX(activity->total, 1U));
    g_autofree char *left = amount_format_duration(whole_us(left_us));
    g_autofree char *end = amount_format_time_from_now(whole_us(left_us));
    if (left_us > 0)
        g_string_append_printf(text, ", %.1f us/iter, %s left", activity->us_per_iteration, left);
    if (left_us > 0 && test->is_running)
        g_string_append_printf(text, ", ends %s", end);
    g_string_append_printf(text, ", %u error%s", activity->errors,
                           activity->errors == 1 ? "" : "s");
    const bool is_silent =
        test->is_running && g_get_real_time() - activity->time_us > ACTIVITY_STALE_US;
    output_line(json_pack("{ss ss sI ss sb sb so ss? sI sI sf sI so}", "type", "test", "number",
                          number, "exponent", (json_int_t)test->p, "worktype", activity->kind->name,
                          "running", test->is_running, "silent", is_silent, "worker",
                          activity->worker >= 0 ? json_integer(activity->worker) : json_null(),
                          "device", device, "iteration", (json_int_t)activity->iteration,
                          "iterations", (json_int_t)activity->total, "us-per-iteration",
                          activity->us_per_iteration, "errors", (json_int_t)activity->errors,
                          "seconds-left", seconds_or_null(left_us)),
                "%s%s", text->str, is_silent ? "; NO SIGN OF LIFE LATELY" : "");
}

static Workload show_tests(const GArray *tests, const Presence *daemon)
{
    const unsigned n_workers = (unsigned)json_array_size(daemon->workers);
    Workload workload = {
        0, g_array_set_size(g_array_new(false, true, sizeof(double)), MAX(n_workers, 1U))};
    g_autofree bool *is_busy = g_new0(bool, n_workers + 1);
    for (unsigned i = 0; i < tests->len; i++) {
        const Test *test = &g_array_index(tests, Test, i);
        const unsigned worker = (unsigned)test->activity.worker;
        show_test(test, presence_of_worker(daemon, worker, "device"));
        if (workload.us_per_bit <= 0)
            workload.us_per_bit = test->activity.us_per_iteration / test->p;
        if (worker < n_workers) {
            is_busy[worker] = true;
            g_array_index(workload.free_us, double, worker) = time_left_us(&test->activity);
        }
    }
    for (unsigned worker = 0; worker < n_workers; worker++)
        if (!is_busy[worker])
            output_line(NULL, "Worker %u (%s): %s", worker,
                        presence_of_worker(daemon, worker, "device"),
                        daemon->is_paused ? "paused" : "idle");
    return workload;
}

/* Gives the work to its owner, or to the worker that is free first, and returns when it ends. */
static double assign_work(Workload *workload, int owner, uint32_t p, uint32_t iterations)
{
    double *free_us = (double *)workload->free_us->data;
    unsigned worker = owner > 0 && (unsigned)owner < workload->free_us->len ? (unsigned)owner : 0;
    for (unsigned i = 1; owner == QUEUE_SHARED && i < workload->free_us->len; i++)
        worker = free_us[i] < free_us[worker] ? i : worker;
    return free_us[worker] += workload->us_per_bit * p * iterations;
}

static const Test *find_test(const GArray *tests, const Job *job)
{
    for (unsigned i = 0; i < tests->len; i++) {
        const Test *test = &g_array_index(tests, Test, i);
        if (test->p == job->p && test->activity.kind == job->task.kind &&
            test->activity.factors == job->task.factors)
            return test;
    }
    return NULL;
}

static void show_job(const Job *job, const char *path, bool is_running, double end_us,
                     bool is_shown)
{
    g_autofree char *end =
        is_shown && end_us > 0 ? amount_format_time_from_now(whole_us(end_us)) : NULL;
    g_autofree char *number = task_name_number(job->p, job->task.factors);
    json_t *object = output_is_json()
                         ? json_pack("{ss ss si ss sI ss sb so}", "type", "job", "file", path,
                                     "line", job->line, "number", number, "exponent",
                                     (json_int_t)job->p, "worktype", job->task.kind->name,
                                     "running", is_running, "seconds-left", seconds_or_null(end_us))
                         : NULL;
    output_line(object, is_shown ? "  line %u: %s%s%s%s%s" : NULL, job->line, number,
                job->task.kind->label, is_running ? ", running" : "", end ? ", ends about " : "",
                end ? end : "");
}

static bool show_queue(QueueNames names, int owner, const GArray *tests, Workload *workload,
                       GError **error)
{
    g_autofree char *path = queue_work_path(names, owner), *name = g_utf8_make_valid(path, -1);
    g_autoptr(WorkList) list = work_file_read(path, error);
    if (!list)
        return false;
    const unsigned n_jobs = list->jobs->len, n_bad = list->bad_lines->len;
    output_line(NULL, "%s: %u job%s", path, n_jobs, n_jobs == 1 ? "" : "s");
    for (unsigned i = 0; i < n_jobs; i++) {
        const Job *job = &g_array_index(list->jobs, Job, i);
        const Test *test = find_test(tests, job);
        const bool is_running = test && test->is_running;
        const uint32_t left =
            task_iterations(&job->task, job->p) - (test ? test->activity.iteration : 0);
        const double end_us =
            is_running ? time_left_us(&test->activity) : assign_work(workload, owner, job->p, left);
        if (i == SHOWN_LINES && i + 1 < n_jobs)
            output_line(NULL, "  ...");
        show_job(job, name, is_running, end_us, i < SHOWN_LINES || i + 1 == n_jobs);
    }
    for (unsigned i = 0; i < n_bad; i++) {
        const BadLine *bad = &g_array_index(list->bad_lines, BadLine, i);
        output_line(json_pack("{ss ss si ss}", "type", "bad-line", "file", name, "line", bad->line,
                              "cause", bad->cause),
                    i < SHOWN_LINES ? "  line %u is skipped: %s" : NULL, bad->line, bad->cause);
    }
    if (n_bad > SHOWN_LINES)
        output_line(NULL, "  %u more lines are skipped", n_bad - SHOWN_LINES);
    return true;
}

static bool show_additions(QueueNames names, int owner, GError **error)
{
    g_autofree char *work_path = queue_work_path(names, owner);
    g_auto(GStrv) paths = queue_additions_paths(work_path);
    for (char **path = paths; *path; path++) {
        g_autoptr(WorkList) list = work_file_read(*path, error);
        if (!list)
            return false;
        const unsigned count = list->jobs->len + list->bad_lines->len;
        g_autofree char *name = g_utf8_make_valid(*path, -1);
        if (count)
            output_line(json_pack("{ss ss si}", "type", "additions", "file", name, "lines", count),
                        "%s: %u line%s waiting for `llcl run` to queue", *path, count,
                        count == 1 ? "" : "s");
    }
    return true;
}

static bool show_all(const Overview *overview, const GArray *tests, GError **error)
{
    const QueueNames names = settings_queue_names(overview->settings);
    overview_show_daemon(overview);
    Workload workload = show_tests(tests, &overview->daemon);
    overview_show_sensors(overview);
    for (unsigned i = 0; i < overview->owners->len && !*error; i++) {
        const int owner = g_array_index(overview->owners, int, i);
        if (show_queue(names, owner, tests, &workload, error) &&
            show_additions(names, owner, error) && i < overview->surveys->len)
            overview_show_results(overview, i);
    }
    g_array_unref(workload.free_us);
    overview_show_past(overview);
    overview_show_problems(overview);
    return !*error;
}

static bool check(const Overview *overview, GError **error)
{
    if (!overview->has_daemon)
        overview_show_problem("daemon", "`llcl run` is not running");
    if (overview_show_problems(overview) || !overview->has_daemon)
        return fail_quietly(error, LLCL_ERROR_MISMATCH);
    output_line(json_pack("{ss sb}", "type", "ok", "paused", overview->daemon.is_paused), "OK%s",
                overview->daemon.is_paused ? ", and paused" : "");
    return true;
}

static bool show_once(const Settings *settings, GError **error)
{
    g_auto(Overview) overview;
    g_autoptr(GError) failure = NULL;
    if (settings->check)
        return overview_read(&overview, settings, error) && check(&overview, error);
    g_autoptr(Background) search =
        background_start("tests", find_tests, &(Search){.dir = settings->run.storage.dir}, NULL);
    overview_read(&overview, settings, &failure);
    g_autoptr(GArray) tests = ((Search *)background_wait(search))->tests;
    if (settings->watch)
        output_clear_screen();
    return show_all(&overview, tests, error) && error_pass_on(error, &failure);
}

bool status_command(Settings *settings, char **operands, GError **error)
{
    const char *dir = settings->run.storage.dir;
    if (*operands)
        return fail(error, LLCL_ERROR_USAGE, "`llcl status` takes no \"%s\"", *operands);
    if (settings->check && settings->watch)
        return fail(error, LLCL_ERROR_USAGE, "give --check or --watch, not both");
    if (!g_file_test(dir, G_FILE_TEST_IS_DIR))
        return fail(error, LLCL_ERROR_FILE, "there is no folder %s", dir);
    while (show_once(settings, error) && settings->watch && output_is_intact())
        g_usleep(WATCH_US);
    return !*error;
}
