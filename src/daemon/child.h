/* The process that runs one job. Whatever a driver leaks or breaks ends with it.
 *
 * It is the daemon's own command line again, with its orders in the environment. It sends its
 * events as lines of JSON, and an empty line now and then to show that it lives,
 * and is told to stop if the daemon dies. */
#pragma once

#include "os/process.h"
#include "store/work_line.h"

typedef struct {
    unsigned worker, workers;
    int queue; /* Its owner. */
    const char *device;
    Job job;
} ChildOrders;

typedef struct {
    OsChild *process; /* NULL if there is none. */
    int64_t silent_us;
    GString *received; /* The start of a line. */
} Child;

bool child_start(Child *child, char **arguments, char **environment, const ChildOrders *orders,
                 GError **error);

/* Counts silence and adds its events to the array. Returns true with its ending once the process
 * has ended. */
bool child_poll(Child *child, int64_t waited_us, json_t *events, OsExit *ending);

/* In the process itself: whether it is a child, and if so its orders. */
bool child_read_orders(ChildOrders *orders);
void child_beat(void);

/* Takes the event's reference. */
void child_send(json_t *event);
