/* Requests to stop. Each kind has a code above 0, which an exit status adds to 128. */
#pragma once

#include <stdbool.h>

/* Call before any thread starts, so that no driver's handler ever runs. The first request from a
 * user or the system goes to `on_request`, on a thread of its own. `on_no_reader` interrupts a
 * thread that wrote to a closed pipe, and may only exit or use atomics. */
void os_signals_watch(void (*on_request)(int code), void (*on_no_reader)(int code));

bool os_signal_is_no_reader(int code);

/* As if this thread had written to a closed pipe. */
void os_signal_no_reader(void);
