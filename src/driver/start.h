/* The state at iteration 0 of each kind of test. */
#pragma once

#include "driver/test.h"

Checkpoint *start_state(const TestOptions *options, const Task *task, uint32_t shift,
                        GError **error);

/* A StateCheck, with the checks that take no time. */
bool start_could_lead_to(const Checkpoint *state, GError **error);

/* Deletes M<p>.cert, unless it no longer holds the start value of this finished Cert. */
void start_delete_cert(const char *dir, const Checkpoint *final);
