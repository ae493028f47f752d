/* The queue's supervisor. It computes nothing: it hands each job to a process, starts that again if
 * it dies or hangs, and takes the job's line out of the work file once its result is on disk. */
#pragma once

#include "daemon/state.h"

/* Runs until told to stop or, with `once`, until nothing is left that can run; then it fails if a
 * job did. It also fails once every device has. */
bool daemon_run(const DaemonOptions *options, GError **error);
