#include "store/work_file.h"

#include "base/file.h"
#include "base/text.h"
#include "store/lock.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static void clear_bad_line(void *data)
{
    BadLine *bad = data;
    g_free(bad->text);
    g_free(bad->cause);
}

static WorkList *parse(const Text *text)
{
    WorkList *list = g_new0(WorkList, 1);
    list->jobs = g_array_new(false, false, sizeof(Job));
    list->bad_lines = g_array_new(false, false, sizeof(BadLine));
    g_array_set_clear_func(list->bad_lines, clear_bad_line);
    g_auto(TextLine) line = {0};
    while (text_next_line(text, &line)) {
        Job job;
        g_autoptr(GError) failure = NULL;
        if (!work_line_parse(line.content->str, &job, &failure)) {
            const BadLine bad = {line.number, g_strndup(line.content->str, WORK_LINE_MAX_BYTES),
                                 g_utf8_make_valid(failure->message, -1)};
            g_array_append_val(list->bad_lines, bad);
        } else if (job.p) {
            job.line = line.number;
            g_array_append_val(list->jobs, job);
        }
    }
    list->open_line = text_is_open(text) ? line.number : 0;
    return list;
}

WorkList *work_file_read(const char *path, GError **error)
{
    g_autoptr(Text) text = text_read_optional(path, WORK_FILE_MAX_BYTES, error);
    return text ? parse(text) : NULL;
}

void work_list_free(WorkList *list)
{
    g_array_unref(list->jobs);
    g_array_unref(list->bad_lines);
    g_free(list);
}

const Job *work_list_find(const WorkList *list, const Job *job)
{
    const Job *found = NULL;
    for (unsigned i = 0; i < list->jobs->len; i++) {
        const Job *other = &g_array_index(list->jobs, Job, i);
        if (!job_is_like(other, job))
            continue;
        if (g_str_equal(other->task.aid, job->task.aid))
            return other;
        if (!found && (!*other->task.aid || !*job->task.aid))
            found = other;
    }
    return found;
}

/* The file under its lock, from reading to replacing. */
typedef struct {
    const char *path;
    Lock *lock;
    int file; /* The one that was read, or -1. */
    Text *text;
} Edit;

static void edit_clear(Edit *edit)
{
    if (edit->file >= 0)
        close(edit->file);
    g_clear_pointer(&edit->text, text_free);
    g_clear_pointer(&edit->lock, lock_release);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Edit, edit_clear)

static bool edit_begin(Edit *edit, const char *path, GError **error)
{
    *edit = (Edit){path, lock_try(path, error), -1, NULL};
    if (!edit->lock)
        return false;
    edit->file = open(path, O_RDONLY | O_CLOEXEC);
    edit->text = text_read_optional(path, WORK_FILE_MAX_BYTES, error);
    return edit->text;
}

/* `echo >>` takes no lock, so it may have added to the old file while the new one was written. */
static bool carry_over(const Edit *edit, GError **error)
{
    GByteArray *late = g_byte_array_new();
    uint8_t block[4096];
    for (ssize_t size; (size = pread(edit->file, block, sizeof block,
                                     (off_t)(edit->text->file_bytes + late->len))) > 0;)
        g_byte_array_append(late, block, (guint)size);
    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(late);
    return g_bytes_get_size(bytes) == 0 || file_append(edit->path, bytes, true, error);
}

static bool edit_commit(const Edit *edit, const GString *contents, GError **error)
{
    g_autoptr(GBytes) bytes = text_encode(edit->text, contents, error);
    if (bytes && g_bytes_get_size(bytes) > WORK_FILE_MAX_BYTES)
        return fail(error, LLCL_ERROR_USAGE, "%s would be over the limit of %d bytes", edit->path,
                    WORK_FILE_MAX_BYTES);
    return bytes && file_replace(edit->path, bytes, error) && carry_over(edit, error);
}

static void add_line(GString *lines, const char *line, const Edit *edit)
{
    g_string_append(g_string_append(lines, line), edit->text->newline);
}

static bool commit_with(const Edit *edit, const GString *lines, GError **error)
{
    const GString *old = edit->text->string;
    g_autoptr(GString) contents = g_string_new_len(old->str, (gssize)old->len);
    if (text_is_open(edit->text))
        add_line(contents, "", edit);
    return edit_commit(edit, g_string_append(contents, lines->str), error);
}

bool work_file_append(const char *path, char *const *lines, GError **error)
{
    g_auto(Edit) edit;
    if (!edit_begin(&edit, path, error))
        return false;
    g_autoptr(GString) added = g_string_new(NULL);
    for (; *lines; lines++)
        add_line(added, *lines, &edit);
    return commit_with(&edit, added, error);
}

static void mark_lines(GHashTable *numbers, const WorkList *list, const Job *job)
{
    const Job *found = work_list_find(list, job);
    for (unsigned i = 0; found && i < list->jobs->len; i++) {
        const Job *other = &g_array_index(list->jobs, Job, i);
        if (job_is_like(other, found) && g_str_equal(other->task.aid, found->task.aid))
            g_hash_table_add(numbers, GUINT_TO_POINTER(other->line));
    }
}

bool work_file_remove(const char *path, const GArray *jobs, GError **error)
{
    g_auto(Edit) edit;
    if (!edit_begin(&edit, path, error))
        return false;
    g_autoptr(WorkList) list = parse(edit.text);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < jobs->len; i++)
        mark_lines(numbers, list, &g_array_index(jobs, Job, i));
    if (g_hash_table_size(numbers) == 0)
        return true;

    const GString *old = edit.text->string;
    g_autoptr(GString) contents = g_string_sized_new(old->len);
    size_t copied = 0;
    g_auto(TextLine) line = {0};
    while (text_next_line(edit.text, &line)) {
        if (g_hash_table_contains(numbers, GUINT_TO_POINTER(line.number))) {
            g_string_append_len(contents, old->str + copied, (gssize)(line.start - copied));
            copied = line.end;
        }
    }
    g_string_append_len(contents, old->str + copied, (gssize)(old->len - copied));
    return edit_commit(&edit, contents, error);
}

/* The locks are taken in AutoPrimeNet's order. */
bool work_file_merge(const char *path, const char *additions_path, GError **error)
{
    g_auto(Edit) edit;
    if (!edit_begin(&edit, path, error))
        return false;
    g_autoptr(Lock) lock = lock_try(additions_path, error);
    g_autoptr(Text) additions = lock ? text_read(additions_path, WORK_FILE_MAX_BYTES, error) : NULL;
    if (!additions)
        return false;
    g_autoptr(GString) added = g_string_new("\n");
    g_auto(TextLine) line = {0};
    while (text_next_line(additions, &line))
        add_line(added, line.content->str, &edit);
    /* A crash before the deletion leaves the lines in both files. */
    const bool is_merged = g_str_has_suffix(edit.text->string->str, added->str) ||
                           g_str_equal(edit.text->string->str, added->str + 1);
    return (is_merged || added->len == 1 ||
            commit_with(&edit, g_string_erase(added, 0, 1), error)) &&
           (unlink(additions_path) == 0 || file_fail(error, "delete", additions_path));
}
