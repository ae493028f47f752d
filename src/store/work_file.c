#include "store/work_file.h"

#include "base/file.h"
#include "base/shared_file.h"
#include "base/text.h"
#include "store/lock.h"

#include <string.h>

/* Ends the spaces that stand for a line: white space to every reader, which nobody types. */
#define BLANKED '\v'

static bool is_blanked(const Text *text, const TextLine *line)
{
    return !line->content->len &&
           memchr(text->string->str + line->start, BLANKED, line->stop - line->start);
}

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
        list->has_blanked |= is_blanked(text, &line);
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

static Text *read_text(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = shared_file_read(path, WORK_FILE_MAX_BYTES, error);
    return bytes ? text_decode(bytes) : NULL;
}

WorkList *work_file_read(const char *path, GError **error)
{
    g_autoptr(Text) text = read_text(path, error);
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

bool work_file_fail_unfinished(const char *path, GError **error)
{
    return fail(error, LLCL_ERROR_BUSY, "another program is writing the last line of %s", path);
}

/* Nothing says which characters the bytes of a code page stand for, so they cannot be converted. */
static GString *spell_for(const Text *text, const GString *lines)
{
    const bool fits = !text_ends_converted(text) || g_utf8_validate(lines->str, -1, NULL);
    g_autofree char *escaped = fits ? NULL : text_make_printable(lines->str);
    return g_string_new(fits ? lines->str : escaped);
}

/* Needs the lock. `lines` has one to each line feed. */
static bool append(const char *path, const Text *text, const GString *lines, NoticeFunction notice,
                   GError **error)
{
    const bool is_open = text_is_open(text);
    g_autoptr(GString) added = spell_for(text, lines);
    const bool is_escaped = added->len != lines->len;
    g_auto(GStrv) parts = g_strsplit(g_string_prepend(added, is_open ? "\n" : "")->str, "\n", 0);
    g_autofree char *joined = g_strjoinv(text->newline, parts);
    g_autoptr(GBytes) bytes = text_encode_addition(text, g_string_assign(added, joined));
    if (text->file_bytes + g_bytes_get_size(bytes) > WORK_FILE_MAX_BYTES)
        return fail(error, LLCL_ERROR_USAGE, "%s would be over the limit of %d bytes", path,
                    WORK_FILE_MAX_BYTES);
    if (!shared_file_append(path, bytes, error))
        return false;
    if (is_escaped)
        notify(notice,
               "%s is in %s, so added bytes that are not UTF-8 are spelled out, as in \\xfc", path,
               text->charset);
    return true;
}

bool work_file_append(const char *path, char *const *lines, NoticeFunction notice, GError **error)
{
    g_autoptr(Lock) lock = lock_try(path, error);
    g_autoptr(Text) text = lock ? read_text(path, error) : NULL;
    g_autoptr(GString) added = g_string_new(NULL);
    for (; *lines; lines++)
        g_string_append_printf(added, "%s\n", *lines);
    return text && append(path, text, added, notice, error);
}

/* A file under its lock, from reading it to taking lines out. */
typedef struct {
    Lock *lock;
    SharedFile file;
    Text *text;
    GHashTable *leaving; /* The numbers of those lines. */
} Edit;

static void edit_clear(Edit *edit)
{
    g_clear_pointer(&edit->leaving, g_hash_table_unref);
    g_clear_pointer(&edit->text, text_free);
    shared_file_clear(&edit->file);
    g_clear_pointer(&edit->lock, lock_release);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Edit, edit_clear)

/* Takes over the lock, and fails if that is NULL. */
static bool edit_begin(Edit *edit, Lock *lock, const char *path, GError **error)
{
    *edit = (Edit){.lock = lock, .leaving = g_hash_table_new(NULL, NULL)};
    if (edit->lock && shared_file_open(&edit->file, path, WORK_FILE_MAX_BYTES, error))
        edit->text = text_decode(edit->file.contents);
    return edit->text;
}

static void add_span(GString *bytes, const Text *text, size_t start, size_t end)
{
    text_encode(bytes, text, start, text->string->str + start, end - start);
}

/* Adds as many bytes as the line has in the file, and its line end. */
static void add_blanked(GString *bytes, const Text *text, const TextLine *line)
{
    g_autoptr(GString) old = g_string_new(NULL);
    g_autoptr(GString) space = g_string_new(NULL);
    add_span(old, text, line->start, line->stop);
    text_encode(space, text, line->start, " ", 1);
    for (size_t size = space->len; size < old->len; size += space->len)
        g_string_append_len(bytes, space->str, (gssize)space->len);
    text_encode(bytes, text, line->start, &(char){BLANKED}, old->len > 0);
    add_span(bytes, text, line->stop, line->end);
}

/* The lines are blanked and go to the end, where they are cut off. Under a writer they stay in
 * their places, since it may be in the middle of a line. */
static bool edit_commit(Edit *edit, GError **error)
{
    const Text *text = edit->text;
    const bool has_writer = edit->file.writers == WRITERS_SOME;
    g_autoptr(GString) contents = g_string_sized_new(text->string->len);
    g_autoptr(GString) rest = g_string_new(NULL);
    size_t copied = 0;
    g_auto(TextLine) line = {0};
    while (text_next_line(text, &line)) {
        if (!g_hash_table_contains(edit->leaving, GUINT_TO_POINTER(line.number)) &&
            (has_writer || !is_blanked(text, &line)))
            continue;
        add_span(contents, text, copied, line.start);
        add_blanked(has_writer ? contents : rest, text, &line);
        copied = line.end;
    }
    if (copied == 0)
        return true;
    add_span(contents, text, copied, text->string->len);
    const size_t size = contents->len;
    g_string_append_len(contents, rest->str, (gssize)rest->len);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(g_steal_pointer(&contents));
    return shared_file_change(&edit->file, bytes, size, error);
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
    if (!edit_begin(&edit, lock_try(path, error), path, error))
        return false;
    g_autoptr(WorkList) list = parse(edit.text);
    for (unsigned i = 0; i < jobs->len; i++)
        mark_lines(edit.leaving, list, &g_array_index(jobs, Job, i));
    return edit_commit(&edit, error);
}

static unsigned last_job_line(const WorkList *list)
{
    return list->jobs->len ? g_array_index(list->jobs, Job, list->jobs->len - 1).line : 0;
}

/* Needs the lock. Appends a copy of the job's line, unless the last job is one. */
static bool repeat_at_end(const char *path, const Job *job, NoticeFunction notice, GError **error)
{
    g_autoptr(Text) text = read_text(path, error);
    if (!text)
        return false;
    g_autoptr(WorkList) list = parse(text);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    mark_lines(numbers, list, job);
    if (g_hash_table_contains(numbers, GUINT_TO_POINTER(last_job_line(list))))
        return true;
    g_auto(TextLine) line = {0};
    while (text_next_line(text, &line))
        if (g_hash_table_contains(numbers, GUINT_TO_POINTER(line.number)))
            return append(path, text, g_string_append_c(line.content, '\n'), notice, error);
    return true;
}

/* A crash between the two steps leaves a repeat, which is no second job. */
bool work_file_move_to_end(const char *path, const Job *job, NoticeFunction notice, GError **error)
{
    g_autoptr(Lock) lock = lock_try(path, error);
    g_auto(Edit) edit = {0};
    if (!lock || !repeat_at_end(path, job, notice, error) ||
        !edit_begin(&edit, g_steal_pointer(&lock), path, error))
        return false;
    g_autoptr(WorkList) list = parse(edit.text);
    mark_lines(edit.leaving, list, job);
    return !g_hash_table_remove(edit.leaving, GUINT_TO_POINTER(last_job_line(list))) ||
           edit_commit(&edit, error);
}

/* The lines that hold something, as `append` takes them, less one that is still being written. Adds
 * the numbers of all that are whole to `numbers`, unless that is NULL. */
static GString *whole_lines(const Text *text, Writers writers, GHashTable *numbers)
{
    GString *lines = g_string_new(NULL);
    g_auto(TextLine) line = {0};
    while (text_next_line(text, &line) && (writers != WRITERS_SOME || line.stop < line.end)) {
        if (line.content->len)
            g_string_append_printf(lines, "%s\n", line.content->str);
        if (numbers)
            g_hash_table_add(numbers, GUINT_TO_POINTER(line.number));
    }
    return lines;
}

/* An additions file that cannot be deleted yet is looked at often, and seldom holds anything. Fails
 * if all that it holds is the start of a line. */
static bool look_at_additions(const char *path, bool *is_empty, GError **error)
{
    const Writers writers = shared_file_writers(path);
    g_autoptr(Text) text = writers == WRITERS_NONE ? NULL : read_text(path, NULL);
    g_autoptr(GString) lines = text ? whole_lines(text, writers, NULL) : NULL;
    *is_empty = lines && lines->len == 0;
    return !*is_empty || writers != WRITERS_SOME || !text_is_open(text) ||
           work_file_fail_unfinished(path, error);
}

/* A crash before the additions are taken out leaves them in both files. */
static bool ends_with(const Text *text, const GString *lines)
{
    g_autoptr(GString) all = g_string_prepend_c(whole_lines(text, WRITERS_NONE, NULL), '\n');
    g_autoptr(GString) wanted = g_string_prepend_c(spell_for(text, lines), '\n');
    return g_str_has_suffix(all->str, wanted->str);
}

/* Lines that stayed behind would be queued for ever. What can be renamed can also be deleted. */
static bool take_over(const char *path, const char *taken_path, GError **error)
{
    g_autoptr(Lock) lock = lock_try(path, error);
    if (!lock)
        return false;
    if (g_file_test(taken_path, G_FILE_TEST_EXISTS)
            ? fail(error, LLCL_ERROR_FILE, "%s is in the way", taken_path)
            : file_move(path, taken_path, error))
        return true;
    g_prefix_error(error, "%s is not queued, since llcl may neither empty nor remove it: ", path);
    return false;
}

/* The locks are taken in AutoPrimeNet's order. */
bool work_file_merge(const char *path, const char *additions_path, const char *taken_path,
                     NoticeFunction notice, GError **error)
{
    bool is_empty;
    if (!file_check_plain(additions_path, error) ||
        !look_at_additions(additions_path, &is_empty, error))
        return false;
    if (is_empty)
        return true;
    if (!os_path_check_writable(additions_path, NULL) && !g_str_equal(additions_path, taken_path)) {
        if (!take_over(additions_path, taken_path, error))
            return false;
        additions_path = taken_path;
    }
    g_autoptr(Lock) lock = lock_try(path, error);
    g_autoptr(Text) text = lock ? read_text(path, error) : NULL;
    g_auto(Edit) edit = {0};
    if (!text || !edit_begin(&edit, lock_try(additions_path, error), additions_path, error))
        return false;
    g_autoptr(GString) added = whole_lines(edit.text, edit.file.writers, edit.leaving);
    if (!ends_with(text, added) && !append(path, text, added, notice, error))
        return false;
    return shared_file_try_delete(&edit.file) || edit_commit(&edit, error);
}
