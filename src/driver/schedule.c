#include "driver/schedule.h"

#include "driver/ll.h"

#define BATCH_US 400000
#define MAX_BATCH_GROWTH 8

/* Reading a state leaves the device idle. Reads for a report or for going back to are spaced so
 * that this costs one part in READ_SPACING. */
#define READ_SPACING 300
#define MIN_READ_INTERVAL_US 1000000
#define MIN_REPORT_INTERVAL_US 2000000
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
    if (schedule->options->report_every)
        return schedule->options->report_every;
    const int64_t interval_us = MAX(read_interval_us(schedule) / 2, MIN_REPORT_INTERVAL_US);
    uint64_t step = REPORT_UNIT;
    for (unsigned i = 0; schedule->us_per_iteration > 0 &&
                         (double)step * schedule->us_per_iteration < (double)interval_us;
         i++)
        step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    return step;
}

Schedule schedule_new(const TestOptions *options)
{
    return (Schedule){.options = options,
                      .end = MIN(options->last_iteration, ll_iterations(options->p)),
                      .saved_us = g_get_monotonic_time()};
}

void schedule_restart(Schedule *schedule, uint32_t iteration)
{
    schedule->batch = 1;
    schedule->us_per_iteration = 0;
    schedule->next_report = next_multiple(iteration, report_step(schedule));
    schedule->read_us = g_get_monotonic_time();
    if (!schedule->started_us)
        schedule->started_us = schedule->read_us;
}

/* A prime is confirmed from the state here. */
static uint32_t tail_start(const Schedule *schedule)
{
    const uint32_t total = ll_iterations(schedule->options->p);
    return total - MIN(total, LL_TAIL);
}

uint32_t schedule_next_stop(const Schedule *schedule, uint32_t iteration)
{
    uint32_t stop = iteration + MIN(schedule->batch, schedule->end - iteration);
    stop = MIN(stop, schedule->next_report);
    if (schedule->options->save_every)
        stop = MIN(stop, next_multiple(iteration, schedule->options->save_every));
    return iteration < tail_start(schedule) ? MIN(stop, tail_start(schedule)) : stop;
}

Due schedule_after_batch(Schedule *schedule, uint32_t iteration, uint32_t count, int64_t took_us)
{
    const TestOptions *options = schedule->options;
    /* A batch that was cut short is mostly overhead, and says little about the speed. */
    if (2 * count >= schedule->batch) {
        schedule->us_per_iteration = (double)MAX(took_us, 1) / count;
        schedule->batch = (uint32_t)CLAMP(BATCH_US / schedule->us_per_iteration, 1,
                                          (double)schedule->batch * MAX_BATCH_GROWTH);
    }

    const int64_t now_us = g_get_monotonic_time();
    Due due = {
        .end = iteration == schedule->end ||
               (options->time_limit_us && now_us - schedule->started_us >= options->time_limit_us)};
    const bool finishes = iteration == ll_iterations(options->p);
    due.report = iteration == schedule->next_report ||
                 (due.end && (!finishes || options->last_iteration != TEST_TO_THE_END));
    due.save = options->save_every ? iteration % options->save_every == 0
                                   : now_us - schedule->saved_us >= options->save_interval_us;
    due.read = due.end || due.report || due.save || iteration == tail_start(schedule) ||
               now_us - schedule->read_us >= read_interval_us(schedule);
    return due;
}

void schedule_after_read(Schedule *schedule, Due due, uint32_t iteration, int64_t took_us)
{
    schedule->read_cost_us = took_us;
    schedule->read_us = g_get_monotonic_time();
    if (due.save)
        schedule->saved_us = schedule->read_us;
    if (due.report)
        schedule->next_report = next_multiple(iteration, report_step(schedule));
}
