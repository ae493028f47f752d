/* Requests to stop. They end the process at once, unless it has work to save. */
#pragma once

#include <stdbool.h>

/* Call before any thread starts. */
void signals_init(void (*before_exit)(void));

/* From now on a signal is only noted. */
void signals_defer(void);

/* The code of the first one that came, or 0. */
int signals_received(void);
bool signals_want_stop(void);
