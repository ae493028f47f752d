#include "daemon/dispatch.h"

#include "store/folder.h"

static bool is_set_aside(const Slot *slot, const Job *job)
{
    if (g_hash_table_size(slot->set_aside) == 0)
        return false;
    g_autofree char *line = work_line_format(job);
    const int64_t *until_us = g_hash_table_lookup(slot->set_aside, line);
    if (until_us && *until_us > g_get_monotonic_time())
        return true;
    g_hash_table_remove(slot->set_aside, line);
    return false;
}

/* An exponent has one folder, so it runs once at a time, whatever the kind of test. */
static bool is_taken(uint32_t p, const Slot *slots, unsigned n_slots, const Queue *shared)
{
    for (const Slot *slot = slots; slot < slots + n_slots; slot++)
        if ((slot->source && slot->job.p == p) || queue_is_finishing(slot->own, p))
            return true;
    return queue_is_finishing(shared, p);
}

static bool is_run_elsewhere(Slot *slot, uint32_t p, const char *dir)
{
    g_autofree char *post = folder_read_post(dir, p);
    if (post && !slot->passed_over)
        slot->passed_over = p;
    return post;
}

void dispatch_next(Slot *slot, const Slot *slots, unsigned n_slots, Queue *shared)
{
    Queue *const queues[] = {slot->own, shared};
    slot->passed_over = 0;
    for (unsigned pass = 0; pass < 2 * G_N_ELEMENTS(queues); pass++) {
        Queue *queue = queues[pass % G_N_ELEMENTS(queues)];
        const bool wants_urgent = pass < G_N_ELEMENTS(queues);
        for (unsigned i = 0; queue->list && i < queue->list->jobs->len; i++) {
            const Job *job = &g_array_index(queue->list->jobs, Job, i);
            if (job->task.kind->is_urgent != wants_urgent || is_set_aside(slot, job) ||
                is_taken(job->p, slots, n_slots, shared) ||
                is_run_elsewhere(slot, job->p, shared->dir))
                continue;
            slot->source = queue;
            slot->job = *job;
            slot->failures = 0;
            slot->start_us = 0;
            return;
        }
    }
}

void dispatch_set_aside(Slot *slot, int64_t duration_us)
{
    const int64_t until_us = g_get_monotonic_time() + duration_us;
    g_hash_table_insert(slot->set_aside, work_line_format(&slot->job),
                        g_memdup2(&until_us, sizeof until_us));
    slot->source = NULL;
}
