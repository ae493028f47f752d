#include "base/shared_file.h"

#include "base/file.h"

#include <glib/gstdio.h>
#include <string.h>

/* A program that takes no lock is given this long to finish writing. */
#define SETTLE_US 300000

/* The same for one that had found the file just before it was deleted. */
#define LATE_WRITER_US 20000

Writers shared_file_writers(const char *path)
{
    return file_check_plain(path, NULL) ? os_writers_find(path) : WRITERS_UNKNOWN;
}

bool shared_file_is_fresh(const char *path)
{
    const OsStatus status = os_path_status(path);
    return status.kind != OS_UNREACHABLE && ABS(g_get_real_time() - status.written_us) < SETTLE_US;
}

/* The journal holds the bytes before a change, then those after it. */
static char *journal_path(const char *path)
{
    g_autofree char *dir = g_path_get_dirname(path), *name = g_path_get_basename(path);
    return g_strdup_printf("%s/.%s.journal.llcl", dir, name);
}

/* A torn change has left each byte old or new. Anything else is a later change by another. */
static GBytes *finish_torn_change(GBytes *on_disk, const char *path, size_t max_bytes)
{
    g_autofree char *name = journal_path(path);
    g_autoptr(GBytes) journal = file_read_kept(name, 2 * max_bytes, NULL);
    const size_t size = journal ? g_bytes_get_size(journal) / 2 : 0;
    if (size == 0 || size > g_bytes_get_size(on_disk))
        return g_bytes_ref(on_disk);
    const char *now = g_bytes_get_data(on_disk, NULL);
    const char *before = g_bytes_get_data(journal, NULL), *after = before + size;
    bool is_torn = memcmp(now, before, size) != 0;
    for (size_t i = 0; i < size && is_torn; i++)
        is_torn = now[i] == before[i] || now[i] == after[i];
    char *contents = g_memdup2(now, g_bytes_get_size(on_disk));
    if (is_torn)
        memcpy(contents, after, size);
    return g_bytes_new_take(contents, g_bytes_get_size(on_disk));
}

GBytes *shared_file_read(const char *path, size_t max_bytes, GError **error)
{
    g_autoptr(GBytes) on_disk = file_read_kept(path, max_bytes, error);
    return on_disk ? finish_torn_change(on_disk, path, max_bytes) : NULL;
}

static bool fail_busy(const char *path, GError **error)
{
    return fail(error, LLCL_ERROR_BUSY, "another program is writing %s", path);
}

/* `minds_writers` says whether one that is known stands in the way. */
static bool check_still(const char *path, Writers writers, bool minds_writers, GError **error)
{
    if (writers == WRITERS_SOME && minds_writers)
        return fail(error, LLCL_ERROR_BUSY, "another program has %s open for writing", path);
    return writers != WRITERS_UNKNOWN || !shared_file_is_fresh(path) || fail_busy(path, error);
}

bool shared_file_open(SharedFile *shared, const char *path, size_t max_bytes, GError **error)
{
    *shared = (SharedFile){path, .writers = shared_file_writers(path)};
    if (!file_check_plain(path, error))
        return false;
    g_autoptr(GError) reason = NULL;
    shared->file = os_file_open(path, OS_TO_CHANGE, &reason);
    shared->is_writable = shared->file;
    if (reason && reason->code == G_FILE_ERROR_ACCES) {
        g_clear_error(&reason);
        shared->file = os_file_open(path, OS_TO_READ, &reason);
    }
    if (reason && reason->code != G_FILE_ERROR_NOENT)
        return fail(error, LLCL_ERROR_FILE, "cannot change %s: %s", path, reason->message);
    if (shared->writers == WRITERS_NONE && !os_writers_keep_out(shared->file))
        shared->writers = WRITERS_UNKNOWN;
    if (!check_still(path, shared->writers, !shared->is_writable, error))
        return false;
    shared->on_disk = !shared->file ? g_bytes_new_static("", 0)
                                    : file_read_from(shared->file, path, max_bytes, error);
    if (shared->on_disk)
        shared->contents = finish_torn_change(shared->on_disk, path, max_bytes);
    return shared->contents;
}

void shared_file_clear(SharedFile *shared)
{
    g_clear_pointer(&shared->file, os_file_close);
    g_clear_pointer(&shared->contents, g_bytes_unref);
    g_clear_pointer(&shared->on_disk, g_bytes_unref);
}

/* The path no longer leads to the file that was read. What a writer still adds to that goes on. */
static bool carry_over(const SharedFile *shared, GError **error)
{
    os_writers_let_in(shared->file);
    g_usleep(LATE_WRITER_US);
    g_autoptr(GBytes) late = file_read_from(shared->file, shared->path, G_MAXSSIZE, error);
    return late && (g_bytes_get_size(late) == 0 || file_append(shared->path, late, true, error));
}

static bool replace(const SharedFile *shared, GBytes *contents, GError **error)
{
    return file_replace(shared->path, contents, error) && carry_over(shared, error);
}

static GBytes *join(GBytes *first, GBytes *second)
{
    GByteArray *both = g_bytes_unref_to_array(g_bytes_ref(first));
    return g_byte_array_free_to_bytes(
        g_byte_array_append(both, g_bytes_get_data(second, NULL), (guint)g_bytes_get_size(second)));
}

static bool write_journal(const SharedFile *shared, GBytes *contents, const char *path,
                          GError **error)
{
    g_autoptr(GBytes) bytes = join(shared->on_disk, contents);
    file_remove_temporaries(path);
    if (file_replace(path, bytes, error))
        return true;
    g_prefix_error(error, "cannot change %s: ", shared->path);
    return false;
}

bool shared_file_change(SharedFile *shared, GBytes *contents, size_t size, GError **error)
{
    const size_t whole = g_bytes_get_size(contents);
    g_assert(whole == g_bytes_get_size(shared->on_disk) && size <= whole);
    if (!shared->is_writable) {
        g_autoptr(GBytes) kept = g_bytes_new_from_bytes(contents, 0, size);
        return replace(shared, kept, error);
    }
    g_autofree char *journal = journal_path(shared->path);
    if (!write_journal(shared, contents, journal, error))
        return false;
    /* Unless kept out, an editor may have saved over the file while the journal was written. */
    if (!os_file_starts_with(shared->file, shared->on_disk)) {
        if (g_bytes_equal(shared->contents, shared->on_disk))
            g_unlink(journal);
        return fail_busy(shared->path, error);
    }
    if (!os_file_overwrite(shared->file, contents, error))
        return file_fail(error, "write to", shared->path);
    g_unlink(journal);
    const bool can_cut = shared->writers != WRITERS_SOME && size < whole;
    return !can_cut || os_file_shorten(shared->file, whole, size, error) ||
           file_fail(error, "shorten", shared->path);
}

bool shared_file_append(const char *path, GBytes *added, GError **error)
{
    g_autoptr(GError) reason = NULL;
    if (os_path_check_writable(path, &reason) || reason->code != G_FILE_ERROR_ACCES)
        return check_still(path, shared_file_writers(path), true, error) &&
               file_append(path, added, true, error);
    g_auto(SharedFile) shared = {0};
    if (!shared_file_open(&shared, path, G_MAXSSIZE, error))
        return false;
    g_autoptr(GBytes) both = join(shared.contents, added);
    return replace(&shared, both, error);
}

bool shared_file_try_delete(SharedFile *shared)
{
    const bool is_alone = shared->writers == WRITERS_NONE && os_writers_are_out(shared->file);
    if ((shared->is_writable && !is_alone) || g_unlink(shared->path) != 0)
        return false;
    carry_over(shared, NULL);
    return true;
}
