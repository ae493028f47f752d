/* What a results file holds, and how much of it has yet to reach GIMPS. */
#pragma once

#include "daemon/queue.h"
#include "peers/autoprimenet.h"

typedef struct {
    char *path;
    unsigned count;  /* Of any program's results. */
    json_t *latest;  /* Its `number`, `worktype` and `time`; NULL if there is none. */
    json_t *primes;  /* Each has `number` and `probable`. */
    json_t *per_day; /* A count for each date. */
    bool is_tracked; /* The folder shows whether they are sent. */
    unsigned unsent; /* Of llcl's own. */
    int64_t unsent_since_us;
    char *advice; /* If any are unsent: how many, and what to do. */
} Survey;

bool survey_results(Survey *survey, AutoPrimeNet *client, QueueNames names, int owner,
                    GError **error);
void survey_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

/* Trims the finished tests of the folder that are neither among the newest nor unsent. */
void survey_trim(const char *dir, unsigned keep);
