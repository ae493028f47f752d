#include "cli/output.h"

#include "base/amount.h"
#include "base/text.h"
#include "cli/signals.h"
#include "os/terminal.h"

#include <inttypes.h>
#include <string.h>

#define MIN_BAR_WIDTH 10
#define MAX_BAR_WIDTH 40
#define REDRAW_US 200000

/* How long an optional line waits for its reader, in steps of POLL_MS. */
#define POLL_MS 100
#define MAX_POLLS 20

static GMutex lock;
static bool as_json, has_terminal, bar_is_drawn;
static int64_t drawn_us;
static int named_worker = -1;
static bool is_optional;
static void (*hear)(const OutputLine *line);
static gint waiting;                           /* Atomic: the threads that wait for a reader. */
static gint is_losing_lines[2], has_lost_line; /* Atomic. The first is for standard output. */

/* Standard error, through a copy that stays open while a compiler is muted. */
static FILE *messages;

void output_init(void)
{
    messages = os_streams_init();
    has_terminal = os_terminal_can_redraw(messages);
}

void output_set_json(bool json)
{
    as_json = json;
}

bool output_is_json(void)
{
    return as_json;
}

void output_set_worker(int worker)
{
    named_worker = worker;
}

int output_worker(void)
{
    return named_worker;
}

void output_set_listener(void (*listener)(const OutputLine *line))
{
    hear = listener;
}

void output_make_optional(void)
{
    is_optional = true;
}

bool output_is_waiting(void)
{
    return g_atomic_int_get(&waiting) > 0;
}

static void erase_bar(void)
{
    if (bar_is_drawn && os_stream_has_room(messages, 0))
        (void)fputs("\r\033[K", messages);
    (void)fflush(messages);
    bar_is_drawn = false;
}

/* A full pipe or a paused terminal must not keep a signal or a queue waiting. */
static bool await_room(FILE *stream, bool is_losing)
{
    bool is_ready = os_stream_has_room(stream, 0);
    if (is_ready || is_losing)
        return is_ready;
    g_atomic_int_inc(&waiting);
    for (unsigned polls = 1; !(is_ready = os_stream_has_room(stream, POLL_MS)); polls++)
        if (polls >= MAX_POLLS && (is_optional || signals_want_stop()))
            break;
    g_atomic_int_add(&waiting, -1);
    return is_ready;
}

/* One write, so that workers' lines do not mix. Returns false for the first of a run of lost lines.
 */
static bool print_line(FILE *stream, const char *prefix, const char *text)
{
    g_autofree char *name = named_worker >= 0 && (stream != stdout || !as_json)
                                ? g_strdup_printf("\n[worker %d] ", named_worker)
                                : g_strdup("\n");
    g_autofree char *printable = text_make_printable(text);
    g_autoptr(GString) lines = g_string_new(printable);
    if (name[1])
        g_string_replace(lines, "\n", name, 0);
    gint *is_losing = &is_losing_lines[stream != stdout];
    const bool was_losing = g_atomic_int_get(is_losing);
    bool is_written = await_room(stream, was_losing);
    if (is_written) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
        erase_bar();
        is_written =
            fprintf(stream, "%s%s%s\n", prefix, name + 1, lines->str) >= 0 && fflush(stream) == 0;
    }
    g_atomic_int_set(is_losing, !is_written);
    return is_written || was_losing;
}

void output_line(json_t *object, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *words = format ? g_strdup_vprintf(format, arguments) : NULL;
    va_end(arguments);
    if (hear && words)
        hear(&(OutputLine){named_worker, words,
                           .type = json_string_value(json_object_get(object, "type"))});
    if (object && named_worker >= 0)
        json_object_set_new(object, "worker", json_integer(named_worker));
    g_autofree char *text = as_json ? json_dumps(object, JSON_REAL_PRECISION(6) | JSON_ENSURE_ASCII)
                                    : g_steal_pointer(&words);
    json_decref(object);
    if (!text || print_line(stdout, "", text))
        return;
    g_atomic_int_set(&has_lost_line, true);
    if (is_optional && !signals_want_stop())
        output_notice("standard output takes no more lines; the work goes on, and its results are "
                      "in the results file");
}

void output_notice(const char *message)
{
    const bool is_error = g_str_has_prefix(message, TROUBLE);
    message += is_error ? strlen(TROUBLE) : 0;
    if (hear)
        hear(&(OutputLine){named_worker, message, .is_error = is_error});
    print_line(messages, "llcl: ", message);
}

void output_clear_screen(void)
{
    if (!as_json && os_terminal_can_redraw(stdout))
        (void)fputs("\033[H\033[J", stdout);
}

static char *format_bar(const Progress *progress, int width)
{
    const uint32_t total = progress->total;
    const double share = (double)progress->iteration / total;
    const int64_t left_us =
        (int64_t)((total - progress->iteration) * MIN(progress->us_per_iteration, 1e8));
    g_autofree char *left = amount_format_duration(left_us);
    g_autofree char *when = amount_format_time_from_now(left_us);
    g_autofree char *text = g_strdup_printf("%6.2f%%  %s left  %.1f us/iter  ends %s", 100 * share,
                                            left, progress->us_per_iteration, when);

    const int cells = MIN(width - (int)strlen(text) - 3, MAX_BAR_WIDTH);
    if (cells < MIN_BAR_WIDTH) {
        /* Fields go whole, from the last. */
        for (char *gap; (int)strlen(text) > width && (gap = g_strrstr(text + 1, "  "));)
            *gap = '\0';
        return g_steal_pointer(&text);
    }
    g_autofree char *filled = g_strnfill((size_t)(share * cells), '#');
    return g_strdup_printf("[%-*s] %s", cells, filled, text);
}

void output_bar(const Progress *progress, void *data G_GNUC_UNUSED)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    const int64_t now_us = g_get_monotonic_time();
    /* A job in the background must not draw over the shell's prompt. */
    if (!has_terminal || (bar_is_drawn && now_us - drawn_us < REDRAW_US) ||
        !os_terminal_is_foreground(messages) || !os_stream_has_room(messages, 0))
        return;
    const int width = os_terminal_width(messages);
    /* The line must never wrap, not even with the ^C that the terminal adds. */
    g_autofree char *bar = format_bar(progress, (width ? width : 80) - 3);
    (void)fprintf(messages, "\r%s\033[K", bar);
    (void)fflush(messages);
    bar_is_drawn = true;
    drawn_us = now_us;
}

void output_end_bar(void)
{
    if (!g_mutex_trylock(&lock))
        return;
    erase_bar();
    has_terminal = false;
    g_mutex_unlock(&lock);
}

json_t *output_progress_object(const char *type, const Progress *progress)
{
    const Plan *plan = progress->plan;
    g_autofree char *res64 = g_strdup_printf("%016" PRIx64, progress->residue.res64);
    g_autofree char *number = task_name_number(progress->p, progress->task->factors);
    return json_pack(
        "{ss ss ss* ss sI sI ss sf sf sI ss? ss? ss?}", "type", type, "number", number,
        "known-factors", progress->task->factors, "worktype", progress->task->kind->name,
        "exponent", (json_int_t)progress->p, "iteration", (json_int_t)progress->iteration, "res64",
        res64, "us-per-iteration", progress->us_per_iteration, "roundoff", progress->roundoff,
        "fft-length", (json_int_t)(plan ? plan->length : 0), "engine",
        plan ? plan->engine->name : NULL, "arithmetic", plan ? plan_arithmetic(plan) : NULL,
        "device", plan ? plan_device_name(plan) : NULL);
}

bool output_is_intact(void)
{
    return is_optional ||
           (fflush(stdout) == 0 && !ferror(stdout) && !g_atomic_int_get(&has_lost_line));
}
