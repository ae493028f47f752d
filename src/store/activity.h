/* What a running test posts in its folder, for `llcl status`. */
#pragma once

#include "jobs/task.h"

/* A running test posts every second, so one that is silent this long has hung. */
#define ACTIVITY_STALE_US (30 * G_USEC_PER_SEC)

typedef struct {
    const JobKind *kind;
    int worker; /* -1 outside a queue. */
    uint32_t iteration, total, errors;
    double us_per_iteration; /* 0 until it is known. */
    int64_t time_us;         /* Of the post, since 1970. */
    const char *factors;     /* As in a Task. */
} Activity;

char *activity_encode(const Activity *activity);
bool activity_decode(Activity *activity, const char *text);
