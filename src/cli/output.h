/* Standard output for residues and results, standard error for the rest, and on a terminal one live
 * line of progress below them. Any thread may call these. What a terminal would obey is escaped. */
#pragma once

#include "run/observer.h"

#include <jansson.h>

void output_init(void);
void output_set_json(bool json);
bool output_is_json(void);

/* From now on each line names this worker, unless it is -1. */
void output_set_worker(int worker);
int output_worker(void);

typedef struct {
    int worker;
    const char *text; /* Also with --json. */
    const char *type; /* Of its object; NULL for a notice, or a line that has none. */
    bool is_error;
} OutputLine;

/* From now on it hears of each line, before that is printed. */
void output_set_listener(void (*listener)(const OutputLine *line));

/* From now on a line that cannot be written, or that nobody reads, is dropped and is no failure. */
void output_make_optional(void);

/* Whether a thread is waiting for the reader of its line. */
bool output_is_waiting(void);

/* Prints the object, whose reference it takes, or else the text; each as one line. Either may be
 * NULL, for a line that only the other mode has. */
void output_line(json_t *object, const char *format, ...) G_GNUC_PRINTF(2, 3);

void output_notice(const char *message);
#define output_noticef(...) notify(output_notice, __VA_ARGS__)

/* If standard output is a terminal, empties its screen. */
void output_clear_screen(void);

void output_bar(const Progress *progress, void *data);
void output_end_bar(void);

/* The keys that progress and bench objects share. */
json_t *output_progress_object(const char *type, const Progress *progress);

/* False if something could not be written to standard output. */
bool output_is_intact(void);
