/* The end of a test, in an order that never loses or doubles its result: the final checkpoint with
 * the result line in it, then the results file, the proof, and the note that all this is done.
 * After a crash, doing it again does what is missing. */
#pragma once

#include "jobs/kind.h"
#include "run/observer.h"
#include "run/saver.h"

/* Returns the final state with its result, also if that could not be recorded. If it has one
 * already, the rest of the ending is not needed. */
Checkpoint *finish_job(Saver *saver, const Observer *observer, Ending ending, GError **error);
