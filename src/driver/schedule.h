/* When the iteration loop comes up for air: to look for a stop, keep a state, report or save. */
#pragma once

#include "driver/pace.h"
#include "driver/test.h"

typedef struct {
    const TestOptions *options;
    uint32_t total;
    uint32_t end;  /* The iteration at which this run ends. */
    uint32_t tail; /* The state here is needed for the result. */
    unsigned proof_power;
    Pace pace;
    uint32_t next_report;
    int64_t read_cost_us; /* What it took to read the last state. */
    int64_t started_us, read_us, saved_us;
} Schedule;

/* What is due at an iteration. */
typedef struct {
    bool read; /* A checked state, which the next three imply. */
    bool report, save, end;
    bool proof_point;
} Due;

Schedule schedule_new(const TestOptions *options, unsigned proof_power);

/* Call whenever an engine is about to run from `iteration`. */
void schedule_restart(Schedule *schedule, uint32_t iteration);

/* Where the batch that starts at `iteration` ends. */
uint32_t schedule_next_stop(const Schedule *schedule, uint32_t iteration);

/* About how many iterations from here the next read will be. */
uint32_t schedule_until_read(const Schedule *schedule, uint32_t iteration);

/* Notes a batch of `count` iterations that ended at `iteration`. */
Due schedule_after_batch(Schedule *schedule, uint32_t iteration, uint32_t count, int64_t start_us);

/* Notes that what was due has been done. */
void schedule_after_read(Schedule *schedule, Due due, uint32_t iteration, int64_t took_us);
