/* The workers, and which job each takes next. */
#pragma once

#include "daemon/child.h"
#include "daemon/queue.h"

typedef struct {
    unsigned index;
    const char *device; /* As for --device. */
    Queue *own;         /* Its worktodo-N.txt. */
    Queue *source;      /* Where its job comes from; NULL while it has none. */
    Job job;
    Child child;
    int64_t start_us;     /* When to start the job again, while it has no process. */
    uint32_t reach;       /* Of the job's checkpoints when the process started. */
    unsigned failures;    /* Of the job since it last got further, weighted by kind. */
    unsigned failed_jobs; /* Jobs in a row that the device has failed. */
    bool is_disabled;
    uint32_t passed_over;  /* The first exponent that another llcl had when it last looked, or 0. */
    GHashTable *set_aside; /* From a job's line to when this worker may try it again. */
} Worker;

/* Gives the worker the first job that it can run, urgent ones before the rest. Its source stays
 * NULL if there is none. */
void dispatch_next(Worker *worker, const Worker *workers, unsigned n_workers, Queue *shared);

/* Leaves the worker's job in its file, and keeps this worker off it for that long. */
void dispatch_set_aside(Worker *worker, int64_t duration_us);
