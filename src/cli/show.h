/* How a test's start, residues and result read. */
#pragma once

#include "run/observer.h"

void show_report(const Progress *progress);

/* Shows a run's start, bar and notices, and stops it on a signal. */
extern const Observer show_observer;

/* `dir` is where a proof went. */
void show_result(const Checkpoint *final, const char *dir);

/* 2^p - 1 for a composite p. */
void show_composite_exponent(uint32_t p);
