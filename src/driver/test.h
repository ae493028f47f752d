/* One exponent, from its checkpoints to its result. */
#pragma once

#include "engine/plan.h"
#include "store/folder.h"
#include "store/history.h"

#define TEST_RANDOM_SHIFT UINT32_MAX
#define TEST_TO_THE_END UINT32_MAX
#define TEST_AUTO_POWER UINT32_MAX

/* A setting that llcl decides unless it is told. */
typedef enum { USE_AUTO, USE_ALWAYS, USE_NEVER } Use;

/* What to compute on. */
typedef struct {
    const GpuDevice *device; /* NULL where there is none. */
    EngineKind engine;
    uint32_t length;       /* The starting one, or 0 to choose. */
    bool portable;         /* Use nothing beyond OpenCL 1.2 and what the device reports. */
    uint32_t local_kib;    /* Use at most this much local memory, or 0. */
    const char *cache_dir; /* For compiled kernels, or NULL. */
    Use fp64;
} Hardware;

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

/* Called from more than one thread. Any but `notice` may be NULL. */
typedef struct {
    NoticeFunction notice;
    void (*started)(const Checkpoint *from, const Plan *plan); /* Also after a change of plan. */
    void (*progress)(const Progress *progress);                /* A few times a second. */
    void (*report)(const Progress *progress);
    bool (*is_waiting)(void); /* One of those waits for its reader, which is no hang. */
} Observer;

typedef struct {
    uint32_t p; /* Up to MAX_EXPONENT. Only with no `dir` may it be composite. */
    Task task;
    bool is_assignment; /* The task comes from a work file, and so names all its inputs. */
    void (*update_aid)(Task *task, uint32_t p); /* Asked just before the result; may be NULL. */
    Hardware hardware;
    Observer observer;
    bool (*should_stop)(void); /* Asked several times a second, whatever the device does. */
    bool polite;
    int worker; /* For `llcl status`: its number in a queue, or -1. */
    unsigned workers;

    const char *dir; /* NULL keeps nothing. */
    const char *results_path;
    bool fresh;
    uint32_t shift;
    Use validation;
    uint32_t last_iteration; /* Unless TEST_TO_THE_END, no result is recorded. */
    int64_t time_limit_us;   /* If set, the test also pauses after iterating for so long. */
    uint32_t report_every;   /* 0 picks round numbers some seconds apart. */
    /* Residues, by rising iteration, at which to report besides; or NULL. Unless all are needed,
     * some are left out to keep the cost down. */
    const GArray *references;
    bool needs_all_references;
    uint32_t save_every; /* In iterations; 0 saves by time. */
    int64_t save_interval_us, jacobi_interval_us, watchdog_us;
    uint32_t keep; /* Checkpoints. */
    uint32_t proof_power;
    uint64_t proof_bytes; /* For all the proofs in `dir`. */
    const char *user, *computer;
} TestOptions;

typedef enum {
    TEST_FAILED,
    TEST_FINISHED,
    TEST_PAUSED,  /* At the last iteration or the time limit. */
    TEST_STOPPED, /* Because of should_stop. */
} TestEnd;

typedef struct {
    TestEnd end;
    Checkpoint *state; /* The furthest that can be trusted, with a result if finished; or NULL. */
    GError *error;     /* What failed. Can come with any end: say, a finished test's result. */
    bool device_lost;  /* A new process might get further. */
    /* The thread that computes is still busy or stuck, and uses the options. End the process
     * without running exit handlers. */
    bool abandoned;
} TestOutcome;

TestOutcome test_run(const TestOptions *options);
void test_outcome_clear(TestOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TestOutcome, test_outcome_clear)

/* Fails like a lost device if the state has changed in memory: a new process reads an older save.
 */
bool test_check_state(const Checkpoint *state, GError **error);

/* False where GMP is the default whatever the machine, so that OpenCL need not be started. */
bool test_wants_device(uint32_t p, const Hardware *hardware);

#define test_notice(options, ...) notify((options)->observer.notice, __VA_ARGS__)
