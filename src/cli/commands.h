/* The commands. Each returns the exit status, or sets *error and leaves the status to that. */
#pragma once

#include "cli/settings.h"

/* `operands` ends with NULL. */
typedef int CommandFunction(Settings *settings, char **operands, GError **error);

CommandFunction test_command, run_command, add_command, status_command, crosscheck_command,
    import_command, verify_command, bench_command, devices_command, selftest_command, tune_command;

/* The operands as uint32_t, or the usual ones for the device, which this also chooses. */
GArray *exponents_to_time(Settings *settings, char **operands, GError **error);

/* Runs the test that the settings describe and shows how it ended, by itself or as a queue's job.
 * Its observer must pass reports on to note_report. */
int run_test(Settings *settings, GError **error);
void note_report(const Progress *progress);

/* Prints the error and returns its status. */
int report_error(const GError *error);

/* Passes a test's error on and returns `status`; or, if its thread was abandoned, exits. */
int finish_outcome(RunOutcome *outcome, int status, GError **error);
