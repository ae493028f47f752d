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

/* A process that is asked to stop if this one dies, and that beats to show that it lives. */
typedef struct OsChild OsChild;

/* The error's message is whole. */
OsChild *os_child_start(char **arguments, char **environment, GError **error);

/* Returns whether it could be asked. */
bool os_child_ask_to_stop(OsChild *child);
void os_child_kill(OsChild *child);

/* Sleeps that long, or until one of them beats or begins to end. Any may be NULL. */
void os_children_wait(OsChild *const *children, unsigned count, int timeout_ms);

/* Whether it has begun to end. The end itself wakes nobody. */
bool os_child_is_ending(const OsChild *child);

/* Whether it has beaten since the last call. */
bool os_child_take_beats(OsChild *child);

typedef struct {
    int status;        /* That it exited with, or -1. */
    const char *cause; /* What ended it instead, or NULL. */
} OsExit;

/* Once the process has ended, says how, frees the child and returns true. */
bool os_child_collect(OsChild *child, OsExit *ending);

/* In the child itself: first the one, then the other as often as it likes. A beat never waits. */
void os_child_init(void);
bool os_child_beat(void);
