/* The standard streams, and the terminal that they may lead to. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Call before any file is opened, which could otherwise take the place of a closed stream. Returns
 * a copy of standard error that is never muted. */
FILE *os_streams_init(void);

/* Waits that long for the stream to take a line. An error counts as room: the write will report it.
 */
bool os_stream_has_room(FILE *stream, int timeout_ms);

/* Drops what anyone writes to standard error, until the second is given what the first returned. */
int os_stderr_mute(void);
void os_stderr_unmute(int token);

/* Undoes any muting, before another program takes over. */
void os_stderr_restore(void);

/* Whether the stream leads to a terminal on which a line can be redrawn. */
bool os_terminal_can_redraw(FILE *stream);
bool os_terminal_is_foreground(FILE *stream);

/* In characters, or 0 if unknown. */
int os_terminal_width(FILE *stream);
