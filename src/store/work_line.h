/* One line of a work file, in any spelling that a GIMPS program accepts. */
#pragma once

#include "jobs/kind.h"

#define WORK_LINE_MAX_BYTES 2000

/* Takes the content of a TextLine. Fails on a bad line and on work that llcl does not do. */
bool work_line_parse(const char *text, Job *job, GError **error);

/* A line that gives this job, in the spelling that most programs read. */
char *work_line_format(const Job *job);

/* Reads such a line, which may be over the limit where the one that it came from was not. */
bool work_line_read_back(const char *text, Job *job);
