/* The one error domain. A code says what the caller can do about a failure. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LLCL_ERROR g_quark_from_static_string("llcl-error")

typedef enum {
    LLCL_ERROR_USAGE,    /* Bad usage, configuration or input. */
    LLCL_ERROR_FILE,     /* A file cannot be read or written. */
    LLCL_ERROR_BUSY,     /* Another process holds a lock. */
    LLCL_ERROR_DAMAGED,  /* A file does not hold what it should. */
    LLCL_ERROR_DEVICE,   /* No usable device, or a failed call to one. */
    LLCL_ERROR_BUILD,    /* The kind of device error where its compiler turns a kernel down. */
    LLCL_ERROR_MEMORY,   /* The job does not fit. */
    LLCL_ERROR_ROUNDOFF, /* The transform's values were too far from integers. */
    LLCL_ERROR_CORRUPT,  /* Data or work went missing or changed on the device. */
    LLCL_ERROR_STUCK,    /* The residue took a value that a sound test never has. */
    LLCL_ERROR_JACOBI,   /* The residue failed the Jacobi check. */
    LLCL_ERROR_GERBICZ,  /* The squarings failed the Gerbicz check. */
    LLCL_ERROR_MISMATCH, /* A residue differs from GMP's. */
    LLCL_ERROR_STOPPED,  /* The caller asked for a long computation to end. */
} LlclError;

/* Sets *error and returns false. */
bool fail(GError **error, LlclError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Moves *failure, if there is one, to *error. Returns whether there was none. */
bool error_pass_on(GError **error, GError **failure);

bool error_is(const GError *error, LlclError code);

/* Tells the user of something that was worked around. */
typedef void (*NoticeFunction)(const char *message);

/* Starts a notice of something that went wrong, which the log and the hook take as an error. It is
 * not shown. */
#define TROUBLE "\001"

void notify(NoticeFunction notice, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* How llcl exits, which is also how the daemon learns what became of a job. */
enum {
    STATUS_DONE = 0,
    STATUS_MISMATCH = 1,
    STATUS_USAGE = 2, /* The same again would not help: the input is bad, say, or too large. */
    STATUS_DEVICE = 3,
    STATUS_FILE = 4,
    STATUS_SIGNAL = 128,
};
