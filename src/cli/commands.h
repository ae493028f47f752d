/* The commands. Each returns the exit status, or sets *error and leaves the status to that. */
#pragma once

#include "cli/settings.h"

enum {
    STATUS_DONE = 0,
    STATUS_MISMATCH = 1,
    STATUS_USAGE = 2,
    STATUS_DEVICE = 3,
    STATUS_FILE = 4,
    STATUS_SIGNAL = 128,
};

/* `operands` ends with NULL. */
typedef int CommandFunction(Settings *settings, char **operands, GError **error);

CommandFunction test_command, bench_command, devices_command, selftest_command;

/* Prints the error and returns its status. */
int report_error(const GError *error);

/* Passes a test's error on and returns `status`; or, if its worker was abandoned, exits. */
int finish_outcome(TestOutcome *outcome, int status, GError **error);
