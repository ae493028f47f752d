/* The command line: which command, with which settings and operands. */
#pragma once

#include "cli/commands.h"

typedef struct {
    const char *name; /* NULL for the test, whose exponent stands in its place. */
    CommandBit bit;
    CommandFunction *run;
    const char *usage, *summary;
} Command;

/* Applies the configuration file and then the options. Returns the command and sets *operands. */
const Command *arguments_parse(char **argv, Settings *settings, char ***operands, GError **error);

void arguments_print_help(const Command *command);
