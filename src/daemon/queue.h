/* A work file over time: its additions, its changes, and the finished lines that are yet to go.
 * Nothing here waits, so a lock that another program holds for minutes stops no worker. */
#pragma once

#include "os/path.h"
#include "store/work_file.h"

/* The queue that all workers share. Worker N also has AutoPrimeNet's worktodo-N.txt. */
#define QUEUE_SHARED (-1)

#define QUEUE_WORK_NAME "worktodo.txt"
#define QUEUE_RESULTS_NAME "results.txt"

typedef struct {
    const char *dir;
    const char *work, *results; /* Of the shared queue; relative to `dir` unless absolute. */
} QueueNames;

char *queue_work_path(QueueNames names, int owner);
char *queue_results_path(QueueNames names, int owner);

/* The files whose lines go to the end of a work file. */
char **queue_additions_paths(const char *work_path);

/* The owners, as int, of the work and results files in the folder, the shared ones first. */
GArray *queue_list(const char *dir);

/* The path for the results of a queue's jobs. Under AutoPrimeNet, the shared queue's go where it
 * looks, unless the user has named a file. */
char *queue_destination(QueueNames names, int owner);

/* The owner of the queue that new work goes to, by the same rule. */
int queue_for_new_work(QueueNames names);

/* What to say if the owner's file has jobs and there is no such worker; otherwise NULL. */
char *queue_check_worker(QueueNames names, int owner, unsigned n_workers);

typedef struct {
    const char *dir;
    int owner;
    char *path, *results_path;
    NoticeFunction notice;
    WorkList *list;      /* NULL while the file cannot be read. */
    OsStatus status;     /* Of the file when it was read. */
    bool is_settling;    /* A file may still be being written, and is to be read again. */
    GArray *finished;    /* Jobs whose lines are still to be removed. */
    GArray *postponed;   /* Jobs whose lines are still to be moved to the end. */
    GHashTable *skipped; /* The exponents of all that were postponed, which are urgent no more. */
    GHashTable *told;    /* The bad lines that the user knows of. */
    GError *trouble;     /* What the last refresh could not do. */
    int64_t trouble_us;  /* Since when. */
    unsigned told_codes; /* A bit for each kind of it that the user knows of. */
} Queue;

Queue *queue_new(QueueNames names, int owner, NoticeFunction notice);
void queue_free(Queue *queue);

/* Takes in additions, removes finished lines and reads the file if it has changed. */
void queue_refresh(Queue *queue);

/* The job's result is on disk. Its line goes with the next refresh that gets the lock. */
void queue_finish(Queue *queue, const Job *job);

/* The job's line moves to the end of the file, with the next refresh that gets the lock. */
void queue_postpone(Queue *queue, const Job *job);

/* Whether a line of exponent p, or of any if p is 0, has yet to go or to move. */
bool queue_is_changing(const Queue *queue, uint32_t p);

/* Frees the locks that a crash of llcl left. */
void queue_clear_locks(const Queue *queue);
