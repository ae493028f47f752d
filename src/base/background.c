#include "base/background.h"

struct Background {
    void (*work)(Background *background);
    void *data;
    GDestroyNotify free_data;
    gint is_dropped; /* Atomic. */
    GMutex lock;
    GCond ended;
    bool is_done;
};

static void clear(void *data)
{
    Background *background = data;
    if (background->free_data)
        background->free_data(background->data);
    g_cond_clear(&background->ended);
    g_mutex_clear(&background->lock);
}

static void *run(void *data)
{
    Background *background = data;
    background->work(background);
    g_mutex_lock(&background->lock);
    background->is_done = true;
    g_cond_broadcast(&background->ended);
    g_mutex_unlock(&background->lock);
    g_atomic_rc_box_release_full(background, clear);
    return NULL;
}

Background *background_start(const char *name, void (*work)(Background *background), void *data,
                             GDestroyNotify free_data)
{
    Background *background = g_atomic_rc_box_new(Background);
    *background = (Background){.work = work, .data = data, .free_data = free_data};
    g_mutex_init(&background->lock);
    g_cond_init(&background->ended);
    g_thread_unref(g_thread_new(name, run, g_atomic_rc_box_acquire(background)));
    return background;
}

void background_drop(Background *background)
{
    g_atomic_int_set(&background->is_dropped, true);
    g_atomic_rc_box_release_full(background, clear);
}

bool background_is_done(Background *background, int64_t timeout_us)
{
    const int64_t deadline_us = g_get_monotonic_time() + timeout_us;
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&background->lock);
    while (!background->is_done &&
           g_cond_wait_until(&background->ended, &background->lock, deadline_us))
        continue;
    return background->is_done;
}

void *background_wait(Background *background)
{
    while (!background_is_done(background, G_TIME_SPAN_HOUR))
        continue;
    return background->data;
}

void *background_data(Background *background)
{
    return background->data;
}

bool background_is_dropped(Background *background)
{
    return g_atomic_int_get(&background->is_dropped);
}
