#include "daemon/dispatch.h"

#include "store/folder.h"

static bool is_set_aside(const Worker *worker, const Job *job)
{
    if (g_hash_table_size(worker->set_aside) == 0)
        return false;
    g_autofree char *line = work_line_format(job);
    const int64_t *until_us = g_hash_table_lookup(worker->set_aside, line);
    if (until_us && *until_us > g_get_monotonic_time())
        return true;
    g_hash_table_remove(worker->set_aside, line);
    return false;
}

/* An exponent has one folder, so it runs once at a time, whatever the kind of test. */
static bool is_taken(uint32_t p, const Worker *workers, unsigned n_workers, const Queue *shared)
{
    for (const Worker *worker = workers; worker < workers + n_workers; worker++)
        if ((worker->source && worker->job.p == p) || queue_is_changing(worker->own, p))
            return true;
    return queue_is_changing(shared, p);
}

static bool is_run_elsewhere(Worker *worker, uint32_t p, const char *dir)
{
    g_autofree char *post = folder_read_post(dir, p);
    if (post && !worker->passed_over)
        worker->passed_over = p;
    return post;
}

static bool is_urgent(const Queue *queue, const Job *job)
{
    return job->task.kind->is_urgent &&
           !g_hash_table_contains(queue->skipped, GUINT_TO_POINTER(job->p));
}

void dispatch_next(Worker *worker, const Worker *workers, unsigned n_workers, Queue *shared)
{
    Queue *const queues[] = {worker->own, shared};
    worker->passed_over = 0;
    for (unsigned pass = 0; pass < 2 * G_N_ELEMENTS(queues); pass++) {
        Queue *queue = queues[pass % G_N_ELEMENTS(queues)];
        const bool wants_urgent = pass < G_N_ELEMENTS(queues);
        for (unsigned i = 0; queue->list && i < queue->list->jobs->len; i++) {
            const Job *job = &g_array_index(queue->list->jobs, Job, i);
            if (is_urgent(queue, job) != wants_urgent || is_set_aside(worker, job) ||
                is_taken(job->p, workers, n_workers, shared) ||
                is_run_elsewhere(worker, job->p, shared->dir))
                continue;
            worker->source = queue;
            worker->job = *job;
            worker->failures = 0;
            worker->start_us = worker->lineless_us = worker->still_us = 0;
            worker->is_stalled = false;
            return;
        }
    }
}

void dispatch_set_aside(Worker *worker, int64_t duration_us)
{
    const int64_t until_us = g_get_monotonic_time() + duration_us;
    g_hash_table_insert(worker->set_aside, work_line_format(&worker->job),
                        g_memdup2(&until_us, sizeof until_us));
    worker->source = NULL;
}
