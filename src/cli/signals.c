#include "cli/signals.h"

#include "cli/commands.h"
#include "cli/output.h"

#include <signal.h>
#include <unistd.h>

static sigset_t handled;
static gint received, is_deferred;

static void *wait_for_signal(void *unused G_GNUC_UNUSED)
{
    int number = 0;
    while (sigwait(&handled, &number) != 0)
        continue;
    g_atomic_int_set(&received, number);
    if (!g_atomic_int_get(&is_deferred)) {
        output_end_bar();
        _exit(STATUS_SIGNAL + number);
    }
    return NULL;
}

/* This one goes to the thread that wrote, so it cannot be waited for. */
static void note_broken_pipe(int number)
{
    if (!g_atomic_int_get(&is_deferred))
        _exit(STATUS_SIGNAL + number);
    g_atomic_int_compare_and_exchange(&received, 0, number);
}

void signals_init(void)
{
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    sigemptyset(&handled);
    sigaddset(&handled, SIGINT);
    sigaddset(&handled, SIGTERM);
    /* nohup has asked for it to be ignored. */
    if (hangup.sa_handler != SIG_IGN)
        sigaddset(&handled, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &handled, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = note_broken_pipe}, NULL);
    /* A file size limit is then a failed write, like a full disk. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    g_thread_unref(g_thread_new("signals", wait_for_signal, NULL));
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
