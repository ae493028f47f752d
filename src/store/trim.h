/* Bounding the disk that finished tests take. Trimming a final checkpoint leaves its result and the
 * low 64 bits of its residue, so the test still counts as done. Only one that has been listed here
 * is ever trimmed. */
#pragma once

#include "store/checkpoint.h"

/* Lists a final state whose result is recorded, unless it found a prime. */
void trim_list(const char *dir, const Checkpoint *final);

/* Trims all that are listed, except the newest `keep` and those whose result line is `unsent`. */
void trim_oldest(const char *dir, unsigned keep, bool (*is_unsent)(const char *line, void *data),
                 void *data);
