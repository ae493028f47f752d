/* What the parts of a running daemon share. */
#pragma once

#include "daemon/dispatch.h"

typedef struct DaemonOptions DaemonOptions;
struct DaemonOptions {
    QueueNames names;
    GPtrArray *devices;              /* A DaemonDevice for each worker. */
    char **arguments, **environment; /* As for child_start. */
    bool once;
    int64_t watchdog_us;
    int64_t line_grace_us; /* How long a job goes on without its line. */
    NoticeFunction notice;
    void (*name_job)(int worker, uint32_t p); /* For the notices that follow; -1 and 0 for none. */
    bool (*should_stop)(void);
    void (*started)(const DaemonOptions *options); /* The daemon now works by these options. */

    /* Reads the settings again. What it returns lasts as long as the daemon. */
    const DaemonOptions *(*reload)(const DaemonOptions *options, GError **error);
};

typedef struct {
    char *text;             /* As for --device. */
    const char *name, *pci; /* The second may be NULL. */
} DaemonDevice;

typedef struct {
    const DaemonOptions *options;
    const DaemonOptions *next_options; /* To work by, once all jobs are saved; or NULL. */
    GPtrArray *queues;                 /* The shared one, then each worker's. */
    Worker *workers;
    unsigned n_workers;
    bool is_paused, is_stopping;
    bool is_finishing; /* It stops once the running jobs are done. */
    unsigned jobs_done;
    GError *failure; /* Of the last job that was set aside and has not been done since. */
    uint32_t failed_p;
    uint32_t unsaved_p; /* The last job that was told to save and ended without, and when. */
    int64_t unsaved_us;
} Daemon;

#define FOR_EACH_WORKER(worker, daemon)                                                            \
    for (Worker * (worker) = (daemon)->workers;                                                    \
         (worker) < (daemon)->workers + (daemon)->n_workers; (worker)++)
