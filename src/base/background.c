#include "base/background.h"

struct Background {
    void (*work)(Background *background);
    void *data;
    GDestroyNotify free_data;
    gint is_dropped;    /* Atomic. */
    GAsyncQueue *ended; /* Gets one item. */
    bool is_done;       /* The owner has taken that. */
};

static void clear(void *data)
{
    Background *background = data;
    if (background->free_data)
        background->free_data(background->data);
    g_async_queue_unref(background->ended);
}

static void *run(void *data)
{
    Background *background = data;
    background->work(background);
    g_async_queue_push(background->ended, background);
    g_atomic_rc_box_release_full(background, clear);
    return NULL;
}

Background *background_start(const char *name, void (*work)(Background *background), void *data,
                             GDestroyNotify free_data)
{
    Background *background = g_atomic_rc_box_new(Background);
    *background = (Background){work, data, free_data, .ended = g_async_queue_new()};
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
    if (!background->is_done)
        background->is_done = g_async_queue_timeout_pop(background->ended, (guint64)timeout_us);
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
