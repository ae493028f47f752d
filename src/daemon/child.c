#include "daemon/child.h"

#include <string.h>

#define VARIABLE "LLCL_JOB"
#define FORMAT "[i i i s s i]"
#define BEAT_US 500000

bool child_start(Child *child, char **arguments, char **environment, const ChildOrders *orders,
                 GError **error)
{
    g_autofree char *line = work_line_format(&orders->job);
    json_auto_t *list = json_pack(FORMAT, orders->worker, orders->workers, orders->queue,
                                  orders->device, line, orders->job.length);
    g_autofree char *text = json_dumps(list, 0);
    g_auto(GStrv) variables = g_environ_setenv(g_strdupv(environment), VARIABLE, text, true);
    *child = (Child){.process = os_child_start(arguments, variables, error)};
    child->received = child->process ? g_string_new(NULL) : NULL;
    return child->process;
}

bool child_poll(Child *child, int64_t waited_us, json_t *events, OsExit *ending)
{
    GString *received = child->received;
    child->silent_us =
        os_child_receive(child->process, received) ? 0 : child->silent_us + waited_us;
    const bool has_ended = os_child_collect(child->process, received, ending);
    for (const char *end; (end = strchr(received->str, '\n'));) {
        json_array_append_new(events,
                              json_loadb(received->str, (size_t)(end - received->str), 0, NULL));
        g_string_erase(received, 0, end + 1 - received->str);
    }
    if (has_ended) {
        g_string_free(received, true);
        *child = (Child){0};
    }
    return has_ended;
}

bool child_read_orders(ChildOrders *orders)
{
    json_auto_t *list = g_getenv(VARIABLE) ? json_loads(g_getenv(VARIABLE), 0, NULL) : NULL;
    const char *device, *line;
    uint32_t length;
    if (json_unpack(list, FORMAT, &orders->worker, &orders->workers, &orders->queue, &device, &line,
                    &length) ||
        !work_line_read_back(line, &orders->job))
        return false;
    orders->device = g_intern_string(device);
    orders->job.length = length;
    os_child_init();
    return true;
}

void child_beat(void)
{
    static int64_t last_us;
    const int64_t now_us = g_get_monotonic_time();
    if (now_us - last_us >= BEAT_US && os_child_send("\n"))
        last_us = now_us;
}

void child_send(json_t *event)
{
    g_autofree char *text = json_dumps(event, JSON_ENSURE_ASCII);
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    os_child_send(line);
    json_decref(event);
}
