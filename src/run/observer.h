/* What a run tells its caller, and asks it. */
#pragma once

#include "engine/plan.h"
#include "store/history.h"

typedef struct {
    uint32_t p, iteration, total;
    TestKind kind;
    const char *factors; /* As in a Task. */
    const Plan *plan;    /* NULL for a residue that comes from a checkpoint. */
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
    void (*started)(const Checkpoint *from, const Plan *plan); /* Also after a change of plan. */
    void (*progress)(const Progress *progress);                /* A few times a second. */
    void (*report)(const Progress *progress);
    bool (*is_waiting)(void); /* One of those waits for its reader, which is no hang. */
    void (*update_aid)(Task *task, uint32_t p); /* Asked just before the result. */
} Observer;
