#include "cli/output.h"

#include "base/text.h"
#include "driver/ll.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define MIN_BAR_WIDTH 10
#define MAX_BAR_WIDTH 40
#define REDRAW_US 200000

static GMutex lock;
static bool as_json, has_terminal, bar_is_drawn;
static int64_t drawn_us;

void output_init(bool json)
{
    as_json = json;
    has_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void erase_bar(void)
{
    if (bar_is_drawn)
        (void)fputs("\r\033[K", stderr);
    bar_is_drawn = false;
}

/* A failure stays with the stream, for output_is_intact. */
static void print_line(FILE *stream, const char *prefix, const char *text)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    erase_bar();
    (void)fprintf(stream, "%s%s\n", prefix, text);
    (void)fflush(stream);
}

void output_line(json_t *object, const char *format, ...)
{
    g_autofree char *text = NULL;
    if (as_json && object) {
        text = json_dumps(object, JSON_REAL_PRECISION(6));
    } else if (!as_json && format) {
        va_list arguments;
        va_start(arguments, format);
        text = g_strdup_vprintf(format, arguments);
        va_end(arguments);
    }
    json_decref(object);
    if (text)
        print_line(stdout, "", text);
}

void output_notice(const char *message)
{
    print_line(stderr, "llcl: ", message);
}

void output_noticef(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    output_notice(message);
}

static int terminal_width(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

static char *format_bar(const Progress *progress, int width)
{
    const uint32_t total = ll_iterations(progress->p);
    const double share = (double)progress->iteration / total;
    const int64_t left_us =
        (int64_t)((total - progress->iteration) * MIN(progress->us_per_iteration, 1e8));
    g_autofree char *left = text_format_duration(left_us);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autoptr(GDateTime) end = g_date_time_add(now, left_us);
    g_autofree char *when =
        g_date_time_format(end, left_us < G_TIME_SPAN_DAY / 2 ? "%H:%M:%S" : "%F %H:%M");
    g_autofree char *text = g_strdup_printf("%6.2f%%  %s left  %.1f us/iter  ends %s", 100 * share,
                                            left, progress->us_per_iteration, when);

    const int cells = MIN(width - (int)strlen(text) - 3, MAX_BAR_WIDTH);
    if (cells < MIN_BAR_WIDTH)
        return g_strndup(text, (size_t)width);
    g_autofree char *filled = g_strnfill((size_t)(share * cells), '#');
    return g_strdup_printf("[%-*s] %s", cells, filled, text);
}

void output_bar(const Progress *progress)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    const int64_t now_us = g_get_monotonic_time();
    /* A job in the background must not draw over the shell's prompt. */
    if (!has_terminal || (bar_is_drawn && now_us - drawn_us < REDRAW_US) ||
        tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;
    /* The last column stays free, so that the line never wraps. */
    g_autofree char *bar = format_bar(progress, terminal_width() - 1);
    (void)fprintf(stderr, "\r%s\033[K", bar);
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
    g_autofree char *res64 = g_strdup_printf("%016" PRIx64, progress->res64);
    return json_pack("{ss sI sI ss sf sf sI ss? ss?}", "type", type, "exponent",
                     (json_int_t)progress->p, "iteration", (json_int_t)progress->iteration, "res64",
                     res64, "us-per-iteration", progress->us_per_iteration, "roundoff",
                     progress->roundoff, "fft-length", (json_int_t)(plan ? plan->length : 0),
                     "engine", plan ? engine_names[plan->engine] : NULL, "device",
                     plan ? plan_device_name(plan) : NULL);
}

bool output_is_intact(void)
{
    return fflush(stdout) == 0 && !ferror(stdout);
}
