/* Who hears of a run besides its terminal: the log, AutoPrimeNet's log, the tally and the hook. */
#pragma once

#include "run/run.h"

#include <jansson.h>

/* Any may be NULL. The texts are copied. */
typedef struct {
    const char *dir;             /* Whose log and tally are kept. */
    const char *client_log_path; /* AutoPrimeNet's, which changes only when the job gets further. */
    void (*send)(json_t *event); /* Takes its reference. */
    uint32_t p;                  /* The exponent of this process's job, or 0. */
} Journal;

/* From now on all output goes there too. */
void journal_open(Journal journal);

/* Sets the hook. A relative `program` is looked for in the work folder `dir`, then in `start_dir`
 * if it has a slash, and otherwise on the PATH. */
void journal_set_hook(const char *program, const char *dir, const char *start_dir);

/* A line for the log alone. */
bool journal_note(const char *text, GError **error);

/* For the events that follow; 0 for none. */
void journal_set_exponent(uint32_t p);

/* The course of a job. Any thread may call these. */
void journal_start(const Checkpoint *from);
void journal_progress(const Progress *progress);
void journal_end(const RunOutcome *outcome);
