/* Telling a daemon something. A request is an empty file in the work folder, whose name says all.
 * So only those who may write there can make one, on any system. The name holds the daemon's token,
 * and no later daemon obeys it. The answer is in the daemon's post, until the file is gone. */
#pragma once

#include "daemon/presence.h"

typedef enum {
    ORDER_STOP,
    ORDER_STOP_AFTER_JOB,
    ORDER_PAUSE,
    ORDER_RESUME,
    ORDER_SKIP,
    ORDER_RELOAD,
    N_ORDERS
} Order;

/* Returns the answer, once the order has been carried out. `p` is for ORDER_SKIP. `notice` is told
 * if that takes long. */
char *control_send(const char *dir, Order order, uint32_t p, NoticeFunction notice, GError **error);

/* The rest is for the daemon. */
typedef struct {
    char *path;
    Order order;
    uint32_t p;
} ControlRequest;

/* The ControlRequests for this daemon. Those for any other are deleted. */
GArray *control_list(const char *dir, uint32_t token);

/* Sets a request's entry in the answers: to the failure, else to the text, else to "under way". */
void control_answer(json_t *answers, const ControlRequest *request, const char *text,
                    const GError *failure);
