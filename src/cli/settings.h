/* Everything that the user can set. One table serves the command line and llcl.conf. */
#pragma once

#include "driver/test.h"

typedef enum {
    COMMAND_TEST = 1 << 0,
    COMMAND_BENCH = 1 << 1,
    COMMAND_DEVICES = 1 << 2,
    COMMAND_SELFTEST = 1 << 3,
} CommandBit;

typedef struct {
    TestOptions test;
    const char *config, *device;
    uint32_t minutes;
    bool json, help, version;
    GStringChunk *strings; /* Owns the texts above and in `test`. */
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

/* Applies `path` or, where that is NULL, the first of the usual files that exists. */
bool settings_load(Settings *settings, const char *path, const char *dir, GError **error);
