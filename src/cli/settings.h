/* Everything that the user can set. One table serves the command line and llcl.conf. */
#pragma once

#include "daemon/queue.h"
#include "run/run.h"

typedef enum {
    COMMAND_TEST = 1 << 0,
    COMMAND_BENCH = 1 << 1,
    COMMAND_DEVICES = 1 << 2,
    COMMAND_SELFTEST = 1 << 3,
    COMMAND_RUN = 1 << 4,
    COMMAND_ADD = 1 << 5,
    COMMAND_STATUS = 1 << 6,
    COMMAND_CROSSCHECK = 1 << 7,
    COMMAND_IMPORT = 1 << 8,
    COMMAND_VERIFY = 1 << 9,
    COMMAND_TUNE = 1 << 10,
    COMMAND_STOP = 1 << 11,
    COMMAND_STEER = 1 << 12, /* The other orders to a daemon. */
    COMMAND_AUTOPRIMENET = 1 << 13,
} CommandBit;

typedef struct {
    RunSetup run;
    char **arguments; /* This process's own, from the zeroth. */
    const char *config, *device, *worktodo, *results, *against, *hook, *proof_dir;
    uint32_t minutes, keep_finished;
    int64_t line_grace_us;
    bool prp, once, compute, after_job, check, watch, json, help, version;
    GString *from_file;    /* What the settings file set, for config_file_pass_on. */
    GStringChunk *strings; /* Owns the texts above and in `run`. */
} Settings;

typedef struct Setting Setting;
struct Setting {
    const char *name;
    char short_name;
    unsigned commands; /* The CommandBits that take it as an option. */
    bool in_config;
    bool (*parse)(const Setting *setting, Settings *settings, const char *text, GError **error);
    size_t offset;        /* Of its field in Settings, where `parse` serves several. */
    const char *argument; /* NULL for a switch, whose text is "true" or "false". */
    const char *help;
};

/* Ends with an entry that has no name. */
extern const Setting all_settings[];

/* The defaults. */
Settings settings_new(void);
void settings_clear(Settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

/* Whether a setting's text, which may be NULL, is "all" in any case. */
bool settings_is_all(const char *text);

/* The kind of test for an exponent that is given by itself. */
const JobKind *settings_kind(const Settings *settings, uint32_t p);

QueueNames settings_queue_names(const Settings *settings);

/* The path that --proof-dir stands for, or NULL. The second also makes that folder, and sets it in
 * the storage. */
char *settings_proof_dir(const Settings *settings);
bool settings_open_proof_dir(Settings *settings, GError **error);

/* The setting that was probably meant, or NULL. */
const char *settings_suggest(const char *typed);
