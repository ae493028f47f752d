/* The file from which AutoPrimeNet, in its --prpll mode, learns how far a test is: one line, in the
 * form of the header of that program's checkpoints. */
#pragma once

#include "run/observer.h"

/* Replaces the test's file with one for this report. A failure is ignored. */
void progress_file_write(const char *dir, const Progress *report);
void progress_file_remove(const char *dir, uint32_t p);
