/* Standard output for residues and results, standard error for the rest, and on a terminal one live
 * line of progress below them. Any thread may call these. */
#pragma once

#include "driver/test.h"

#include <jansson.h>

void output_init(bool json);

/* Prints the object, whose reference it takes, or else the text; each as one line. Either may be
 * NULL, for a line that only the other mode has. */
void output_line(json_t *object, const char *format, ...) G_GNUC_PRINTF(2, 3);

void output_notice(const char *message);
void output_noticef(const char *format, ...) G_GNUC_PRINTF(1, 2);

void output_bar(const Progress *progress);
void output_end_bar(void);

/* The keys that progress and bench objects share. */
json_t *output_progress_object(const char *type, const Progress *progress);

/* False if something could not be written to standard output. */
bool output_is_intact(void);
