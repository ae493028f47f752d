/* A work file, which other programs and people change too. It is changed only under its lock, and
 * every line that stays keeps its bytes. None of these waits for the lock or for a writer: they
 * fail with LLCL_ERROR_BUSY. A file that is not there is empty. */
#pragma once

#include "store/work_line.h"

#define WORK_FILE_MAX_BYTES (32 << 20)

typedef struct {
    unsigned line;
    char *text, *cause;
} BadLine;

typedef struct {
    GArray *jobs;       /* Of Job. */
    GArray *bad_lines;  /* Of BadLine. */
    unsigned open_line; /* The number of a last line that has no line end, or 0. */
    bool has_blanked;   /* Lines were blanked under a writer, and are yet to be cut out. */
} WorkList;

WorkList *work_file_read(const char *path, GError **error);
void work_list_free(WorkList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WorkList, work_list_free)

/* The line for this job: the one with its ID, or else the first that may have gained or lost one.
 */
const Job *work_list_find(const WorkList *list, const Job *job);

/* For a file whose writer has yet to end its last line. */
bool work_file_fail_unfinished(const char *path, GError **error);

/* `lines` ends with NULL. */
bool work_file_append(const char *path, char *const *lines, NoticeFunction notice, GError **error);

/* Removes the line that work_list_find gives for each of the Jobs, and any repeats of it. While a
 * program has the file open for writing, they are only blanked, and a later call cuts them out. */
bool work_file_remove(const char *path, const GArray *jobs, GError **error);

/* Moves that line behind the last job. */
bool work_file_move_to_end(const char *path, const Job *job, NoticeFunction notice, GError **error);

/* Moves the lines of an additions file to the end, and deletes it unless a program may have it open
 * for writing. One that llcl may not write is first renamed to `taken_path`, which a failure or a
 * crash then leaves as one more additions file. */
bool work_file_merge(const char *path, const char *additions_path, const char *taken_path,
                     NoticeFunction notice, GError **error);
