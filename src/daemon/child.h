/* The process that runs one job. Whatever a driver leaks or breaks ends with it.
 *
 * It is the daemon's own command line again, with its orders in the environment. It writes a byte
 * to a pipe now and then to show that it lives, and is told to stop if the daemon dies. */
#pragma once

#include "store/work_line.h"

typedef struct {
    unsigned worker, workers;
    int queue; /* Its owner. */
    const char *device;
    Job job;
} ChildOrders;

typedef struct {
    GPid pid; /* 0 if there is none. */
    int pipe; /* -1 once it is closed. */
    int64_t silent_us;
} Child;

/* `command` is the program's path, then its arguments from the zeroth. */
bool child_start(Child *child, char **command, char **environment, const ChildOrders *orders,
                 GError **error);

/* Counts silence, and returns true with the wait status once the process has ended. */
bool child_poll(Child *child, int64_t waited_us, int *wait_status);

/* In the process itself: whether it is a child, and if so its orders. */
bool child_read_orders(ChildOrders *orders);
void child_beat(void);
