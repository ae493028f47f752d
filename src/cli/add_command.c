/* llcl add WORK... */
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "math/exponent.h"
#include "store/lock.h"

#include <string.h>

/* The line to append. A bare exponent is spelled out, since other programs read the file too. */
static char *make_line(const char *operand, const Settings *settings, Job *job, GError **error)
{
    g_autofree char *stripped = g_strstrip(g_strdup(operand));
    const Text typed = {.string = &(GString){stripped, strlen(stripped), 0}};
    g_auto(TextLine) line = {0};
    g_autofree char *text = g_strdup(text_next_line(&typed, &line) ? line.content->str : "");
    const bool is_bare = exponent_is_meant(text);
    if (strpbrk(stripped, "\r\n"))
        fail(error, LLCL_ERROR_USAGE, "it is more than one line");
    else if (work_line_parse(text, job, error) && !job->p)
        fail(error, LLCL_ERROR_USAGE, "it asks for no work");
    if (*error) {
        g_prefix_error(error, "nothing was added, because of \"%.100s\": ", text);
        return NULL;
    }
    if (is_bare)
        job->task.kind = settings_kind(settings, job->p);
    return is_bare ? work_line_format(job) : g_steal_pointer(&text);
}

static bool append(const char *dir, const char *path, char *const *lines, GError **error)
{
    if (!file_make_dir(dir, 0777, error))
        return false;
    for (unsigned tries = 1; !work_file_append(path, lines, output_notice, error); tries++) {
        if (!error_is(*error, LLCL_ERROR_BUSY))
            return false;
        if (tries == LOCK_QUIET_TRIES)
            output_noticef("waiting: %s", (*error)->message);
        g_clear_error(error);
        g_usleep(LOCK_PAUSE_US);
    }
    return true;
}

/* Adds each job in the owner's file, as work_line_format spells it. */
static bool note_queued(GHashTable *lines, QueueNames names, int owner, GError **error)
{
    g_autofree char *path = queue_work_path(names, owner);
    g_autoptr(WorkList) list = work_file_read(path, error);
    for (unsigned i = 0; list && i < list->jobs->len; i++)
        g_hash_table_add(lines, work_line_format(&g_array_index(list->jobs, Job, i)));
    return list;
}

bool add_command(Settings *settings, char **operands, GError **error)
{
    if (!*operands)
        return fail(error, LLCL_ERROR_USAGE,
                    "give exponents or work lines, as in `llcl add M1398269`");
    const QueueNames names = settings_queue_names(settings);
    g_autofree char *path = queue_work_path(names, queue_for_new_work(names));
    g_autoptr(GHashTable) queued = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) owners = queue_list(names.dir);
    for (unsigned i = 0; i < owners->len && !*error; i++)
        note_queued(queued, names, g_array_index(owners, int, i), error);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *operands && !*error; operands++) {
        Job job = {0};
        g_autofree char *line = make_line(*operands, settings, &job, error);
        if (line && g_hash_table_add(queued, work_line_format(&job)))
            g_strv_builder_add(builder, line);
        else if (line)
            output_noticef("%s is in the queue already", line);
    }
    g_auto(GStrv) lines = g_strv_builder_end(builder);
    if (*error || (*lines && !append(settings->run.storage.dir, path, lines, error)))
        return false;
    for (char **line = lines; *line; line++) {
        g_autofree char *valid = g_utf8_make_valid(*line, -1);
        output_line(json_pack("{ss ss}", "type", "added", "line", valid), "Added %s to %s", *line,
                    path);
    }
    return true;
}
