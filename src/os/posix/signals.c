#include "os/signals.h"

#include <glib.h>
#include <signal.h>

static sigset_t handled;
static void (*take_request)(int code);

static void *wait_for_signal(void *unused G_GNUC_UNUSED)
{
    int number = 0;
    while (sigwait(&handled, &number) != 0)
        continue;
    take_request(number);
    return NULL;
}

void os_signals_watch(void (*on_request)(int code), void (*on_no_reader)(int code))
{
    take_request = on_request;
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    sigemptyset(&handled);
    sigaddset(&handled, SIGINT);
    sigaddset(&handled, SIGTERM);
    /* nohup has asked for it to be ignored. */
    if (hangup.sa_handler != SIG_IGN)
        sigaddset(&handled, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &handled, NULL);
    /* This one goes to the thread that wrote, so it cannot be waited for. */
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = on_no_reader}, NULL);
    /* A file size limit is then a failed write, like a full disk. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    g_thread_unref(g_thread_new("signals", wait_for_signal, NULL));
}

bool os_signal_is_no_reader(int code)
{
    return code == SIGPIPE;
}

void os_signal_no_reader(void)
{
    (void)raise(SIGPIPE);
}
