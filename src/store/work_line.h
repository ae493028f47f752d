/* One line of a work file, in any spelling that a GIMPS program accepts. */
#pragma once

#include "store/task.h"

#define WORK_LINE_MAX_BYTES 2000

typedef struct {
    uint32_t p; /* 0 for a line that asks for nothing: blank, a comment or a heading. */
    Task task;
    uint32_t length; /* The transform length that the line suggests, or 0. */
    unsigned line;   /* Its number in a work file. */
} Job;

/* Takes the content of a TextLine. Fails on a bad line and on work that llcl does not do. */
bool work_line_parse(const char *text, Job *job, GError **error);

/* A line that gives this job, in the spelling that most programs read. */
char *work_line_format(const Job *job);

/* Whether the two are the same work, whatever their assignment IDs. */
bool job_is_like(const Job *a, const Job *b);
