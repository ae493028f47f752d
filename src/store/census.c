/* A file lists the folders in which nothing was open, each with the time of its last change. An
 * entry holds only while the folder has that time, and folder_open gives it a new one. So the list
 * may be stale, damaged or missing, and is written without a lock, by those who may write there. */
#include "store/census.h"

#include "base/file.h"
#include "jobs/kinds.h"
#include "store/folder.h"

/* Some file systems give two changes this far apart the same time. */
#define SETTLED_US (2 * G_USEC_PER_SEC)

#define MAX_BYTES (64 << 20)

typedef struct {
    int64_t p, written_us;
} Entry;

static bool is_open(const char *dir, uint32_t p)
{
    g_autofree char *post = folder_read_post(dir, p);
    for (const JobKind *const *kind = job_kinds; *kind && !post; kind++) {
        g_autoptr(Checkpoint) last = folder_peek(dir, p, *kind, false);
        if (last && !last->result_line)
            return true;
    }
    return post;
}

GArray *census_open_exponents(const char *dir)
{
    g_autofree char *path = g_build_filename(dir, ".census.llcl", NULL);
    g_autoptr(GBytes) old = file_read_kept(path, MAX_BYTES, NULL);
    g_autoptr(GHashTable) known = g_hash_table_new(g_int64_hash, g_int64_equal);
    size_t size = 0;
    const Entry *entries = old ? g_bytes_get_data(old, &size) : NULL;
    for (size_t i = 0; i < size / sizeof *entries; i++)
        g_hash_table_add(known, (void *)&entries[i]);

    GArray *open = g_array_new(false, false, sizeof(uint32_t));
    GByteArray *closed = g_byte_array_new();
    g_autoptr(GArray) exponents = folder_list(dir);
    for (unsigned i = 0; i < exponents->len; i++) {
        const uint32_t p = g_array_index(exponents, uint32_t, i);
        g_autofree char *folder = folder_name(dir, p);
        const Entry entry = {p, os_path_status(folder).written_us};
        const Entry *before = g_hash_table_lookup(known, &entry);
        const bool is_settled = g_get_real_time() - entry.written_us > SETTLED_US;
        const bool is_known = before && before->written_us == entry.written_us;
        if (!is_known && is_open(dir, p))
            g_array_append_val(open, p);
        else if (is_known || (is_settled && os_path_check_writable(folder, NULL)))
            g_byte_array_append(closed, (const uint8_t *)&entry, sizeof entry);
    }
    g_autoptr(GBytes) new = g_byte_array_free_to_bytes(closed);
    if (old && !g_bytes_equal(old, new))
        file_replace(path, new, NULL);
    return open;
}
