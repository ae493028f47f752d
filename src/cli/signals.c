#include "cli/signals.h"

#include "base/error.h"
#include "os/signals.h"

#include <stdlib.h>

static gint received, is_deferred;
static void (*tidy_up)(void);

static void note_request(int code)
{
    g_atomic_int_set(&received, code);
    if (!g_atomic_int_get(&is_deferred)) {
        tidy_up();
        _Exit(STATUS_SIGNAL + code);
    }
}

static void note_no_reader(int code)
{
    if (!g_atomic_int_get(&is_deferred))
        _Exit(STATUS_SIGNAL + code);
    g_atomic_int_compare_and_exchange(&received, 0, code);
}

void signals_init(void (*before_exit)(void))
{
    tidy_up = before_exit;
    os_signals_watch(note_request, note_no_reader);
}

void signals_defer(void)
{
    g_atomic_int_set(&is_deferred, true);
}

int signals_received(void)
{
    return g_atomic_int_get(&received);
}

bool signals_want_stop(void)
{
    return signals_received() != 0;
}
