/* What AutoPrimeNet does with a work folder, as its own files there show. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *dir;
    bool is_present;
    bool is_per_worker; /* With --prpll it has worktodo-N.txt and results-N.txt. */
    unsigned workers;   /* If so, how many; or 0 if that is unknown. */
    char *results_name; /* If not, the file that it reads. */
    GPtrArray *texts;   /* Holds the lines of `sent`. */
    GHashTable *sent;   /* NULL until it is needed. */
} AutoPrimeNet;

AutoPrimeNet autoprimenet_look(const char *dir);
void autoprimenet_clear(AutoPrimeNet *client);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AutoPrimeNet, autoprimenet_clear)

/* Whether it reads this results file. `worker` is the N in its name, or -1. */
bool autoprimenet_reads(const AutoPrimeNet *client, const char *path, int worker);

/* Whether a results_sent file holds the line. */
bool autoprimenet_has_sent(AutoPrimeNet *client, const char *line);

/* The log whose age it takes for a stall, and which it mails with a new prime. */
char *autoprimenet_log_path(const char *dir, int worker);
