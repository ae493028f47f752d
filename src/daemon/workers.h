/* The workers' processes: starting them, watching them, and what follows when they end. */
#pragma once

#include "daemon/state.h"

#define UNSAVED_FORMAT "M%u ended without saving, and loses its work since the last checkpoint"

/* Gives a job to each worker that has none, unless the daemon is to take no more. Returns whether
 * any worker has one. */
bool workers_start_jobs(Daemon *daemon);

/* Sleeps for up to a quarter of a second, and sees to the processes. */
void workers_watch(Daemon *daemon);

/* Has the job saved. The worker is free once its `source` is NULL. */
void worker_leave_job(Worker *worker);

/* Has all jobs saved, and returns whether they are. */
bool workers_leave_jobs(Daemon *daemon);

/* How the worker is stalled or has given up, or NULL. */
char *worker_describe_trouble(const Worker *worker);
