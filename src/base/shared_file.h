/* A file that other programs may hold open and append to at any moment, with no lock.
 *
 * It is changed in place. So those programs go on writing to the right file, and it keeps its
 * owner, its permissions, its links and any mount on it. A journal beside it makes a change that a
 * crash tore read as if it had been finished. Only a file that llcl may not write is replaced. */
#pragma once

#include "base/error.h"
#include "os/writers.h"

Writers shared_file_writers(const char *path);

/* Whether it changed so lately that its writer may not be done. */
bool shared_file_is_fresh(const char *path);

/* As file_read_kept. */
GBytes *shared_file_read(const char *path, size_t max_bytes, GError **error);

/* Fails with LLCL_ERROR_BUSY while the file may have a writer. One that did not open it to append
 * would go on at its own place, over what was added. */
bool shared_file_append(const char *path, GBytes *added, GError **error);

/* The file from reading to changing. One llcl at a time, and it must not open the file meanwhile.
 */
typedef struct {
    const char *path;
    Writers writers;
    GBytes *contents;
    GBytes *on_disk; /* The same, unless a change was torn. */
    OsFile *file;    /* NULL if there is none. */
    bool is_writable;
} SharedFile;

/* Fails with LLCL_ERROR_BUSY while the file is fresh and its writers are unknown. */
bool shared_file_open(SharedFile *shared, const char *path, size_t max_bytes, GError **error);
void shared_file_clear(SharedFile *shared);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SharedFile, shared_file_clear)

/* Puts as many other bytes in place of those that were read. Then cuts the file to `size`, unless
 * that might cut off a writer's bytes; so those past `size` must be harmless. */
bool shared_file_change(SharedFile *shared, GBytes *contents, size_t size, GError **error);

/* Returns false, and leaves the file, if that fails or a writer could lose by it. */
bool shared_file_try_delete(SharedFile *shared);
