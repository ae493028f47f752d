#include "cli/overview.h"

#include "base/background.h"
#include "base/text.h"
#include "cli/output.h"
#include "daemon/survey.h"
#include "gpu/sensors.h"
#include "os/resources.h"
#include "store/log.h"
#include "store/tally.h"

#define SHOWN_PRIMES 10
#define SHOWN_ERRORS 5
#define SHOWN_DAYS 7

/* A driver that is in trouble may never answer. */
#define SENSORS_WAIT_US G_USEC_PER_SEC

#define NEARLY_FULL_BYTES 500000000

bool overview_read(Overview *overview, const Settings *settings, GError **error)
{
    const QueueNames names = settings_queue_names(settings);
    *overview = (Overview){settings, .owners = queue_list(names.dir),
                           .surveys = g_array_new(false, false, sizeof(Survey))};
    g_array_set_clear_func(overview->surveys, (GDestroyNotify)survey_clear);
    overview->has_daemon = presence_find(&overview->daemon, names.dir);
    g_auto(AutoPrimeNet) client = autoprimenet_look(names.dir);
    for (unsigned i = 0; i < overview->owners->len; i++) {
        Survey survey;
        if (!survey_results(&survey, &client, names, g_array_index(overview->owners, int, i),
                            error)) {
            survey_clear(&survey);
            return false;
        }
        g_array_append_val(overview->surveys, survey);
    }
    return true;
}

void overview_clear(Overview *overview)
{
    presence_clear(&overview->daemon);
    g_array_unref(overview->owners);
    g_array_unref(overview->surveys);
}

void overview_show_daemon(const Overview *overview)
{
    const Presence *daemon = &overview->daemon;
    output_line(json_pack("{ss sb so* si sb sb}", "type", "daemon", "running", overview->has_daemon,
                          "pid", overview->has_daemon ? json_integer(daemon->pid) : NULL, "workers",
                          (int)json_array_size(daemon->workers), "paused", daemon->is_paused,
                          "stopping", daemon->is_stopping),
                overview->has_daemon ? "`llcl run` is running, as process %d.%s"
                                     : "`llcl run` is not running.",
                daemon->pid,
                daemon->is_stopping ? " It is about to stop."
                : daemon->is_paused ? " It is paused; `llcl resume` goes on."
                                    : "");
}

typedef struct {
    const char *pci; /* Interned. */
    Sensors sensors;
} Reading;

static void take_reading(Background *background)
{
    Reading *reading = background_data(background);
    reading->sensors = sensors_read(reading->pci);
}

static void add_measure(json_t *object, GString *text, const char *key, double value,
                        const char *unit)
{
    if (value <= 0)
        return;
    json_object_set_new(object, key, json_real(value));
    g_string_append_printf(text, "%s%.0f %s", text->len ? ", " : "", value, unit);
}

void overview_show_sensors(const Overview *overview)
{
    for (unsigned i = 0; i < json_array_size(overview->daemon.workers); i++) {
        const Reading asked = {
            .pci = g_intern_string(presence_of_worker(&overview->daemon, i, "pci"))};
        g_autoptr(Background) reading =
            asked.pci
                ? background_start("sensors", take_reading, g_memdup2(&asked, sizeof asked), g_free)
                : NULL;
        if (!reading || !background_is_done(reading, SENSORS_WAIT_US))
            continue;
        const Sensors *sensors = &((Reading *)background_wait(reading))->sensors;
        json_auto_t *object = json_pack("{ss si}", "type", "sensors", "worker", i);
        g_autoptr(GString) text = g_string_new(NULL);
        add_measure(object, text, "celsius", sensors->celsius, "C");
        add_measure(object, text, "watts", sensors->watts, "W");
        add_measure(object, text, "megahertz", sensors->megahertz, "MHz");
        if (text->len)
            output_line(json_incref(object), "Worker %u's card: %s", i, text->str);
    }
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

void overview_show_results(const Overview *overview, unsigned index)
{
    const Survey *survey = &g_array_index(overview->surveys, Survey, index);
    g_autoptr(GString) text = g_string_new(NULL);
    if (survey->latest) {
        g_autofree char *type = g_strescape(text_of(survey->latest, "worktype"), NULL);
        g_autofree char *time = g_strescape(text_of(survey->latest, "time"), NULL);
        g_string_printf(text, ", the last %s (%s) at %s UTC", text_of(survey->latest, "number"),
                        type, time);
    }
    if (survey->is_tracked && survey->count)
        g_string_append_printf(text, survey->unsent ? "; %u unsent" : "; none unsent",
                               survey->unsent);
    const size_t n_primes = json_array_size(survey->primes);
    for (size_t i = 0; i < MIN(n_primes, SHOWN_PRIMES); i++) {
        const json_t *prime = json_array_get(survey->primes, i);
        g_string_append_printf(text, "%s %s%s", i ? "," : "\n  PRIME:", text_of(prime, "number"),
                               json_is_true(json_object_get(prime, "probable")) ? " (probable)"
                                                                                : "");
    }
    if (n_primes > SHOWN_PRIMES)
        g_string_append_printf(text, " and %zu more", n_primes - SHOWN_PRIMES);
    g_autofree char *name = g_utf8_make_valid(survey->path, -1);
    output_line(json_pack("{ss ss si sO so}", "type", "results", "file", name, "count",
                          survey->count, "primes", survey->primes, "unsent",
                          survey->is_tracked ? json_integer(survey->unsent) : json_null()),
                "%s: %u result%s%s", survey->path, survey->count, survey->count == 1 ? "" : "s",
                text->str);
}

static void show_days(const Overview *overview)
{
    json_auto_t *tally = tally_read(overview->settings->run.storage.dir);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    bool has_heading = false;
    for (int back = SHOWN_DAYS - 1; back >= 0; back--) {
        g_autoptr(GDateTime) day = g_date_time_add_days(now, -back);
        g_autofree char *date = g_date_time_format(day, "%F");
        const json_int_t iterations = json_integer_value(json_object_get(tally, date));
        json_int_t results = 0;
        for (unsigned i = 0; i < overview->surveys->len; i++)
            results += json_integer_value(
                json_object_get(g_array_index(overview->surveys, Survey, i).per_day, date));
        if (!has_heading && !iterations && !results)
            continue;
        if (!has_heading)
            output_line(NULL, "Work per day (UTC):");
        has_heading = true;
        output_line(json_pack("{ss ss sI sI}", "type", "day", "date", date, "iterations",
                              iterations, "results", results),
                    "  %s: %lld iterations, %lld result%s", date, iterations, results,
                    results == 1 ? "" : "s");
    }
}

void overview_show_past(const Overview *overview)
{
    show_days(overview);
    g_autofree char *path = g_build_filename(overview->settings->run.storage.dir, LOG_NAME, NULL);
    g_autoptr(GPtrArray) errors = log_last_errors(path, SHOWN_ERRORS);
    if (errors->len)
        output_line(NULL, "The last errors, from %s:", LOG_NAME);
    for (unsigned i = 0; i < errors->len; i++) {
        g_autofree char *line = g_utf8_make_valid(errors->pdata[i], -1);
        char *message = line;
        const char *time = text_cut(&message, ' ');
        output_line(json_pack("{ss ss ss}", "type", "error", "time", time, "message", message),
                    "  %s %s", time, message);
    }
}

void overview_show_problem(const char *cause, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    output_line(json_pack("{ss ss ss}", "type", "problem", "cause", cause, "message", valid),
                "PROBLEM: %s", text);
}

/* Takes the text, which is NULL for no problem. */
static bool show_if_any(const char *cause, char *text)
{
    g_autofree char *owned = text;
    if (owned)
        overview_show_problem(cause, owned);
    return owned;
}

static char *check_disk(const char *dir)
{
    const uint64_t bytes = dir ? os_disk_free_bytes(dir) : UINT64_MAX;
    g_autofree char *size = g_format_size(bytes);
    return bytes < NEARLY_FULL_BYTES
               ? g_strdup_printf("the disk of %s is nearly full, with %s free", dir, size)
               : NULL;
}

bool overview_show_problems(const Overview *overview)
{
    const Presence *daemon = &overview->daemon;
    const size_t n_workers = json_array_size(daemon->workers);
    const QueueNames names = settings_queue_names(overview->settings);
    bool has_any = false;
    if (overview->has_daemon && g_get_real_time() - daemon->time_us > 3 * PRESENCE_POST_US)
        has_any = show_if_any("daemon", g_strdup("`llcl run` has stalled"));
    for (size_t i = 0; i < n_workers; i++) {
        const char *trouble = presence_of_worker(daemon, i, "trouble");
        has_any |=
            show_if_any("worker", trouble ? g_strdup_printf("worker %zu %s", i, trouble) : NULL);
    }
    g_autofree char *proof_dir = settings_proof_dir(overview->settings);
    has_any |= show_if_any("disk", check_disk(names.dir));
    has_any |= show_if_any("disk", check_disk(proof_dir));
    for (unsigned i = 0; i < overview->surveys->len; i++) {
        const int owner = g_array_index(overview->owners, int, i);
        if (n_workers)
            has_any |=
                show_if_any("no-worker", queue_check_worker(names, owner, (unsigned)n_workers));
        has_any |=
            show_if_any("unsent", g_strdup(g_array_index(overview->surveys, Survey, i).advice));
    }
    return has_any;
}
