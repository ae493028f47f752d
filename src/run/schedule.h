/* When the iteration loop pauses: to look for a stop, keep a state, report or save. */
#pragma once

#include "engine/batch_size.h"
#include "run/request.h"

typedef struct {
    int64_t time_limit_us; /* If set, the run pauses after iterating for so long. */
    uint32_t report_every; /* 0 picks round numbers some seconds apart. */
    /* Residues, by rising iteration, at which to report besides; or NULL. Unless all are needed,
     * some are left out to keep the cost down. */
    const GArray *references;
    bool needs_all_references;
    uint32_t save_every; /* In iterations; 0 saves by time. */
    int64_t save_interval_us;
} Timing;

typedef struct {
    Timing timing;
    uint32_t p, total;
    bool reports_end; /* Also if that is the job's, where a result follows. */
    uint32_t end;     /* The iteration at which this run ends. */
    uint32_t tail;    /* The state here is needed for the result. */
    unsigned proof_power;
    BatchSize batch_size;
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

Schedule schedule_new(const Request *request, Timing timing, bool polite, unsigned proof_power);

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
