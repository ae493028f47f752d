/* The commands. The exit status follows from the error alone. */
#pragma once

#include "cli/settings.h"

/* `operands` ends with NULL. */
typedef bool CommandFunction(Settings *settings, char **operands, GError **error);

CommandFunction test_command, run_command, add_command, status_command, crosscheck_command,
    import_command, verify_command, bench_command, devices_command, selftest_command, tune_command,
    stop_command, pause_command, resume_command, skip_command, reload_command, autoprimenet_command;

/* The operands as uint32_t, or the usual ones for the device, which this also chooses. */
GArray *exponents_to_time(Settings *settings, char **operands, GError **error);

/* Runs the test that the settings describe and shows how it ended, by itself or as a queue's job.
 * Sets the observer's `started`, `progress`, `report` and `data`. */
bool run_test(Settings *settings, bool is_for_autoprimenet, GError **error);

/* A failure that the output has shown already, or a stop by a signal: it has no message. */
bool fail_quietly(GError **error, LlclError code);

/* Prints the error, which may be NULL, lets the hook finish, and returns the status for it. */
int exit_status(const GError *error);

/* Passes a test's error on; or, if its thread was abandoned, exits. */
bool finish_outcome(RunOutcome *outcome, GError **error);
