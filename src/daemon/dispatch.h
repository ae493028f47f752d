/* The workers, and which job each takes next. */
#pragma once

#include "daemon/child.h"
#include "daemon/queue.h"
#include "store/activity.h"

typedef struct {
    unsigned index;
    Queue *own;    /* Its worktodo-N.txt. */
    Queue *source; /* Where its job comes from; NULL while it has none. */
    Job job;
    Child child;
    int64_t start_us;     /* When to start the job again, while it has no process. */
    uint32_t reach;       /* Of the job's checkpoints when the process started. */
    unsigned failures;    /* Of the job since it last got further, weighted by kind. */
    unsigned failed_jobs; /* Jobs in a row that the device has failed. */
    bool is_disabled;
    bool is_leaving;     /* Its process has been asked to save and end. */
    int64_t lineless_us; /* How long the job's line has been gone. */
    Activity seen;       /* The job's last post, */
    int64_t still_us;    /* and how long it has got no further. */
    bool is_stalled;
    Job given_up; /* The last job that it set aside, and its queue; NULL once that is over. */
    const Queue *given_up_source;
    uint32_t passed_over;  /* The first exponent that another llcl had when it last looked, or 0. */
    GHashTable *set_aside; /* From a job's line to when this worker may try it again. */
} Worker;

/* Gives the worker the first job that it can run, urgent ones before the rest. Its source stays
 * NULL if there is none. */
void dispatch_next(Worker *worker, const Worker *workers, unsigned n_workers, Queue *shared);

/* Leaves the worker's job in its file, and keeps this worker off it for that long. */
void dispatch_set_aside(Worker *worker, int64_t duration_us);
