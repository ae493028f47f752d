/* Running this program again, even if an upgrade has since put another under its name. `arguments`
 * start from the zeroth. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Gives this process the name that it was called by, in lists of processes. */
void os_process_init(char **arguments);
int os_process_id(void);

/* In this process's place, with no open file but the standard ones. Returns if it cannot. */
void os_process_restart(char **arguments, char **environment);

/* A process that is asked to stop if this one dies, and that can send it text. */
typedef struct OsChild OsChild;

/* The error's message is whole. */
OsChild *os_child_start(char **arguments, char **environment, GError **error);

/* Returns whether it could be asked. */
bool os_child_ask_to_stop(OsChild *child);
void os_child_kill(OsChild *child);

/* Sleeps that long, or until one of them sends or begins to end. Any may be NULL. */
void os_children_wait(OsChild *const *children, unsigned count, int timeout_ms);

/* Whether it has begun to end. The end itself wakes nobody. */
bool os_child_is_ending(const OsChild *child);

/* Appends what it has sent since the last call, and returns whether there was any. */
bool os_child_receive(OsChild *child, GString *received);

typedef struct {
    int status;        /* That it exited with, or -1. */
    const char *cause; /* What ended it instead, or NULL. */
} OsExit;

/* Once the process has ended, says how, frees the child and returns true. The last that it sent is
 * appended to `received`, which may be NULL. */
bool os_child_collect(OsChild *child, GString *received, OsExit *ending);

/* In the child itself: first the one, then the other as often as it likes. Sending never waits. */
void os_child_init(void);
bool os_child_send(const char *text);

/* Starts another program in `dir`, with no shell, `input` on its standard input and its output
 * discarded. It outlives this process, sends nothing, and is killed with all that it has started.
 * The error's message is whole. */
OsChild *os_program_start(const char *path, const char *dir, const char *input, GError **error);
