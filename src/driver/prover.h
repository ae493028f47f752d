/* A test's proof, from the choice of its power to a verified file in its store. Whatever goes wrong
 * on the way lowers the power or drops the proof, with a notice; it never costs the result. */
#pragma once

#include "driver/powers.h"
#include "driver/test.h"
#include "store/result.h"

/* The power for a test that goes on from this state, with room set aside; 0 for no proof. */
unsigned prover_plan(const TestOptions *options, const Checkpoint *from, const Plan *plan);

/* Stores the state if a proof of that power needs it. Returns the power from now on. */
unsigned prover_keep(const TestOptions *options, unsigned power, const Checkpoint *state);

/* If the disk has no room for a checkpoint, makes some. Returns the power from now on. */
unsigned prover_make_room(const TestOptions *options, unsigned power);

/* The same after the folder was made again. */
unsigned prover_recheck(const TestOptions *options, unsigned power);

/* The device failed this process on the proof. Returns whether another is to try. */
bool prover_may_retry(const TestOptions *options);

/* Builds and verifies with the calculator's engine, whose registers it overwrites. After a failure
 * that is freed, and the next try makes another. Fails only if the pulse stopped it, or if the
 * device is lost and a new process is to try. */
bool prover_finish(ProofRecord *record, const TestOptions *options, const Plan *plan,
                   const Checkpoint *final, Calculator *calculator, GError **error);
