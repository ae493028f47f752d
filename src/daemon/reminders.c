#include "daemon/reminders.h"

#include "daemon/survey.h"

#define LOOK_US (2 * G_USEC_PER_SEC)
#define SURVEY_US (10 * G_TIME_SPAN_MINUTE)

/* AutoPrimeNet takes minutes to send a result or, where it cannot watch the file, an hour. */
#define OVERDUE_US (2 * G_TIME_SPAN_HOUR)

Reminders reminders_new(void)
{
    return (Reminders){.told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
}

void reminders_clear(Reminders *reminders)
{
    g_hash_table_unref(reminders->told);
}

/* A NULL message ends the matter. */
static void remind(Reminders *reminders, const Daemon *daemon, const char *path, const char *mark,
                   const char *message)
{
    g_autofree char *matter = g_strconcat(mark, path, NULL);
    const int64_t now_us = g_get_monotonic_time();
    const int64_t *told_us = g_hash_table_lookup(reminders->told, matter);
    if (!message) {
        g_hash_table_remove(reminders->told, matter);
    } else if (!told_us || now_us - *told_us > G_TIME_SPAN_DAY) {
        g_hash_table_insert(reminders->told, g_steal_pointer(&matter),
                            g_memdup2(&now_us, sizeof now_us));
        notify(daemon->options->notice, "%s%s", mark, message);
    }
}

static void check_worker(Reminders *reminders, const Daemon *daemon, int owner)
{
    g_autofree char *path = queue_work_path(daemon->options->names, owner);
    g_autofree char *message = queue_check_worker(daemon->options->names, owner, daemon->n_workers);
    remind(reminders, daemon, path, TROUBLE, message);
}

static void check_results(Reminders *reminders, const Daemon *daemon, AutoPrimeNet *client,
                          int owner)
{
    g_auto(Survey) survey = {0};
    if ((!client->is_present && owner == QUEUE_SHARED) ||
        !survey_results(&survey, client, daemon->options->names, owner, NULL))
        return;
    const bool is_overdue = g_get_real_time() - survey.unsent_since_us > OVERDUE_US;
    remind(reminders, daemon, survey.path, "", is_overdue ? NULL : survey.advice);
    remind(reminders, daemon, survey.path, TROUBLE, is_overdue ? survey.advice : NULL);
}

void reminders_give(Reminders *reminders, const Daemon *daemon, bool is_due)
{
    const int64_t now_us = g_get_monotonic_time();
    if (!is_due && now_us - reminders->looked_us < LOOK_US)
        return;
    reminders->looked_us = now_us;
    is_due |=
        daemon->jobs_done != reminders->jobs_done || now_us - reminders->surveyed_us > SURVEY_US;
    if (is_due) {
        reminders->surveyed_us = now_us;
        reminders->jobs_done = daemon->jobs_done;
    }
    const char *dir = daemon->options->names.dir;
    g_auto(AutoPrimeNet) client = autoprimenet_look(dir);
    g_autoptr(GArray) owners = queue_list(dir);
    for (unsigned i = 0; i < owners->len; i++) {
        check_worker(reminders, daemon, g_array_index(owners, int, i));
        if (is_due)
            check_results(reminders, daemon, &client, g_array_index(owners, int, i));
    }
}
