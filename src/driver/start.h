/* The state at iteration 0 of each kind of test. */
#pragma once

#include "driver/test.h"

/* A Cert starts from this file, which comes with its assignment. */
char *start_cert_path(const char *dir, uint32_t p);

Checkpoint *start_state(const TestOptions *options, const Task *task, uint32_t shift,
                        GError **error);
