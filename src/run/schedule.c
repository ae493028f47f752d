#include "run/schedule.h"

#include "jobs/kind.h"
#include "math/proof_layout.h"
#include "store/history.h"

/* Reading a state leaves the device idle. Reads for a report or for going back to are spaced so
 * that this costs one part in READ_SPACING. */
#define READ_SPACING 300
#define MIN_READ_INTERVAL_US 1000000
#define MIN_REPORT_INTERVAL_US 2000000
#define MAX_REPORT_INTERVAL_US 300000000
#define REPORT_UNIT 10000U

static uint32_t next_multiple(uint32_t iteration, uint64_t step)
{
    return (uint32_t)MIN((iteration / step + 1) * step, UINT32_MAX);
}

static int64_t read_interval_us(const Schedule *schedule)
{
    return MAX(READ_SPACING * schedule->read_cost_us, MIN_READ_INTERVAL_US);
}

/* 1, 2 or 5 times a power of ten. Until the speed is known, the least. */
static uint64_t report_step(const Schedule *schedule)
{
    if (schedule->timing.report_every)
        return schedule->timing.report_every;
    const double speed = schedule->batch_size.us_per_iteration;
    const int64_t interval_us =
        CLAMP(read_interval_us(schedule) / 2, MIN_REPORT_INTERVAL_US, MAX_REPORT_INTERVAL_US);
    uint64_t step = REPORT_UNIT;
    for (unsigned i = 0; speed > 0 && (double)step * speed < (double)interval_us; i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}

/* Where references are closer together than reads should be, some are passed over. */
static uint32_t next_reference(const Schedule *schedule, uint32_t iteration)
{
    const GArray *references = schedule->timing.references;
    const double speed = schedule->batch_size.us_per_iteration;
    const Residue *next = residues_from(references, iteration + 1ULL);
    const double gap = speed > 0 && !schedule->timing.needs_all_references
                           ? READ_SPACING / 2.0 * (double)schedule->read_cost_us / speed
                           : 0;
    if (next && next > (const Residue *)references->data &&
        next->iteration - next[-1].iteration < gap)
        next = residues_from(references, iteration + 1 + (uint64_t)gap);
    return next ? next->iteration : UINT32_MAX;
}

static uint32_t find_next_report(const Schedule *schedule, uint32_t iteration)
{
    return MIN(next_multiple(iteration, report_step(schedule)),
               next_reference(schedule, iteration));
}

Schedule schedule_new(const Request *request, Timing timing, bool polite, unsigned proof_power)
{
    const uint32_t total = task_iterations(&request->task, request->p);
    return (Schedule){.timing = timing,
                      .p = request->p,
                      .total = total,
                      .reports_end = request->last_iteration != TO_THE_END,
                      .end = MIN(request->last_iteration, total),
                      .tail = total - MIN(total, request->task.kind->tail),
                      .proof_power = proof_power,
                      .batch_size = batch_size_new(polite),
                      .saved_us = g_get_monotonic_time()};
}

void schedule_restart(Schedule *schedule, uint32_t iteration)
{
    schedule->batch_size = batch_size_new(schedule->batch_size.polite);
    schedule->next_report = find_next_report(schedule, iteration);
    schedule->read_us = g_get_monotonic_time();
    if (!schedule->started_us)
        schedule->started_us = schedule->read_us;
}

/* The next read that does not depend on the clock. */
static uint32_t next_fixed_read(const Schedule *schedule, uint32_t iteration)
{
    uint32_t stop = MIN(schedule->end, schedule->next_report);
    if (schedule->timing.save_every)
        stop = MIN(stop, next_multiple(iteration, schedule->timing.save_every));
    return iteration < schedule->tail ? MIN(stop, schedule->tail) : stop;
}

static uint32_t next_proof_point(const Schedule *schedule, uint32_t iteration)
{
    return proof_next_point(schedule->p, schedule->proof_power, iteration);
}

uint32_t schedule_next_stop(const Schedule *schedule, uint32_t iteration)
{
    const uint32_t stop =
        MIN(next_fixed_read(schedule, iteration), next_proof_point(schedule, iteration + 1));
    return iteration + MIN(schedule->batch_size.batch, stop - iteration);
}

uint32_t schedule_until_read(const Schedule *schedule, uint32_t iteration)
{
    const uint32_t fixed = next_fixed_read(schedule, iteration) - iteration;
    const double speed = schedule->batch_size.us_per_iteration;
    return speed > 0 ? (uint32_t)MIN((double)read_interval_us(schedule) / speed, fixed)
                     : MIN(fixed, REPORT_UNIT);
}

Due schedule_after_batch(Schedule *schedule, uint32_t iteration, uint32_t count, int64_t start_us)
{
    const Timing *timing = &schedule->timing;
    batch_size_note(&schedule->batch_size, count, start_us);
    const int64_t now_us = g_get_monotonic_time();
    Due due = {
        .end = iteration == schedule->end ||
               (timing->time_limit_us && now_us - schedule->started_us >= timing->time_limit_us)};
    const bool finishes = iteration == schedule->total;
    due.report =
        iteration == schedule->next_report || (due.end && (!finishes || schedule->reports_end));
    due.save = timing->save_every ? iteration % timing->save_every == 0
                                  : now_us - schedule->saved_us >= timing->save_interval_us;
    due.read = due.end || due.report || due.save || iteration == schedule->tail ||
               now_us - schedule->read_us >= read_interval_us(schedule);
    due.proof_point = next_proof_point(schedule, iteration) == iteration;
    return due;
}

void schedule_after_read(Schedule *schedule, Due due, uint32_t iteration, int64_t took_us)
{
    schedule->read_cost_us = took_us;
    schedule->read_us = g_get_monotonic_time();
    if (due.save)
        schedule->saved_us = schedule->read_us;
    if (due.report)
        schedule->next_report = find_next_report(schedule, iteration);
}
