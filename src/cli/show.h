/* How a test's start, residues and verdict read. */
#pragma once

#include "run/observer.h"

/* What follows "M<p>" in a message: nothing for LL, else " PRP" or " Cert". */
const char *show_kind(TestKind kind);

void show_report(const Progress *progress);

/* Shows a run's start, bar and notices, and stops it on a signal. */
extern const Observer show_observer;

/* `dir` is where a proof went. */
void show_verdict(const Checkpoint *final, const char *dir);

/* 2^p - 1 for a composite p. */
void show_composite_exponent(uint32_t p);
