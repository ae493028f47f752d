/* What a run tells its caller, and asks it. */
#pragma once

#include "engine/plan.h"
#include "store/history.h"

typedef struct {
    uint32_t p, iteration, total;
    const Task *task;
    const Plan *plan; /* NULL for a residue that comes from a checkpoint. */
    double us_per_iteration;
    /* The rest is only set for a report. Speed and round-off are those since the last one. */
    Residue residue;
    double roundoff;
    uint64_t device_bytes;
} Progress;

/* Called from more than one thread. Any but the first two may be NULL. */
typedef struct {
    NoticeFunction notice;
    bool (*should_stop)(void); /* Asked several times a second, whatever the device does. */
    bool (*is_waiting)(void);  /* A call waits for the reader of its output, which is no hang. */

    /* These are about one run, and get `data`. The first also follows a change of plan. */
    void (*started)(const Checkpoint *from, const Plan *plan, void *data);
    void (*progress)(const Progress *progress, void *data); /* A few times a second. */
    void (*report)(const Progress *progress, void *data);
    void *data;
} Observer;
