/* Timing unlike plans of the fused engine for an exponent, and keeping the fastest. */
#pragma once

#include "planning/planning.h"

typedef struct {
    Plan plan;
    double us_per_iteration;
    const char *problem; /* Why it cannot be used, or NULL. */
} Trial;

typedef struct {
    int64_t limit_us; /* No trial starts that is likely to end later; 0 for no limit. */
    bool (*tell)(const Trial *trial, void *data); /* Of each trial. False ends the tuning. */
    void *data;
} Tuning;

/* Sets *winner. The fastest plan so far is on record from the first trial on, so a tuning that is
 * cut short is not repeated. Fails if no plan works, or the record cannot be stored. */
bool tuner_run(Trial *winner, uint32_t p, const Hardware *hardware, Tuning tuning, GError **error);

/* The time that a job should spend on tuning, if it has so much left; or 0 for none. */
int64_t tuner_time_for(uint32_t p, const Hardware *hardware, double left_us);

/* As in "4608K, 6.16.16/256 x 16.12.8/256 stream: 61.20 us/iter". */
char *trial_describe(const Trial *trial);
