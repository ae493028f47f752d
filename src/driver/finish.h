/* The end of a test, in an order that never loses or doubles its result: the final checkpoint with
 * the result line in it, then the results file, the proof, and the note that all this is done.
 * After a crash, doing it again does what is missing. */
#pragma once

#include "driver/keeper.h"
#include "driver/verdict.h"

/* Returns the final state with its result, also if that could not be recorded. Both states have
 * passed all checks; `tail` may be NULL if `final` has a result already, and `verdict` also if it
 * is no PRP test. */
Checkpoint *finish_test(Keeper *keeper, const Checkpoint *final, Checkpoint *tail, Verdict *verdict,
                        ProofRecord proof, GError **error);
