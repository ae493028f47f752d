#include "os/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

static FILE *copy;

FILE *os_streams_init(void)
{
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; file++)
        if (fcntl(file, F_GETFD) < 0 && errno == EBADF)
            open("/dev/null", O_RDWR);
    /* Above the descriptors that a child is given. */
    copy = fdopen(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 10), "w");
    return copy ? copy : stderr;
}

bool os_stream_has_room(FILE *stream, int timeout_ms)
{
    return poll(&(struct pollfd){fileno(stream), POLLOUT, 0}, 1, timeout_ms) > 0;
}

int os_stderr_mute(void)
{
    const int saved = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    const int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (saved >= 0 && null >= 0)
        dup2(null, STDERR_FILENO);
    if (null >= 0)
        close(null);
    return saved;
}

void os_stderr_unmute(int token)
{
    if (token < 0)
        return;
    dup2(token, STDERR_FILENO);
    close(token);
}

void os_stderr_restore(void)
{
    if (copy)
        dup2(fileno(copy), STDERR_FILENO);
}

bool os_terminal_can_redraw(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool os_terminal_is_foreground(FILE *stream)
{
    return tcgetpgrp(fileno(stream)) == getpgrp();
}

int os_terminal_width(FILE *stream)
{
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}
