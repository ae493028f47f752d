#include "peers/autoprimenet.h"

#include "base/file.h"
#include "store/result.h"

#include <string.h>

#define MAX_SETTINGS_BYTES (1 << 20)

/* As for queue_list. Trying their names is faster than listing a folder with years of tests. */
#define MAX_WORKERS 1000

/* Results differ within so many bytes, or nearly all do. */
#define HASHED_BYTES 48

static bool has_file(const char *dir, const char *name)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* `key` is a regular expression. Returns the value of its first line that matches, or NULL. */
static char *find_setting(GBytes *settings, const char *key, const char *value)
{
    g_autofree char *pattern = g_strdup_printf("^(?:%s) *[=:] *(%s)[ \r]*$", key, value);
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return settings && g_regex_match(regex, g_bytes_get_data(settings, NULL), 0, &match)
               ? g_match_info_fetch(match, 1)
               : NULL;
}

/* Its settings may have another name or place, and then only what it has sent gives it away. */
AutoPrimeNet autoprimenet_look(const char *dir)
{
    g_autofree char *path = g_build_filename(dir, "prime.ini", NULL);
    g_autoptr(GBytes) settings = file_read_kept(path, MAX_SETTINGS_BYTES, NULL);
    g_autofree char *prpll = find_setting(settings, "prpll", "true");
    g_autofree char *other = find_setting(settings, "mlucas|gpuowl|cudalucas|prmers", "true");
    g_autofree char *workers = find_setting(settings, "NumWorkers", "[0-9]{1,3}");
    char *results = find_setting(settings, "resultsfile", ".*[^ \r\n]");
    const bool has_settings = has_file(dir, "prime.ini");
    const bool is_per_worker =
        prpll || (!other && (has_file(dir, "results_sent-0.txt") ||
                             (has_settings && has_file(dir, "worktodo-0.txt"))));
    return (AutoPrimeNet){.dir = dir,
                          .is_present =
                              has_settings || is_per_worker || has_file(dir, "results_sent.txt"),
                          .is_per_worker = is_per_worker,
                          .workers = workers ? (unsigned)g_ascii_strtoull(workers, NULL, 10) : 0,
                          .results_name = results ? results : g_strdup("results.txt")};
}

void autoprimenet_clear(AutoPrimeNet *client)
{
    g_free(client->results_name);
    g_clear_pointer(&client->sent, g_hash_table_unref);
    g_clear_pointer(&client->texts, g_ptr_array_unref);
}

bool autoprimenet_reads(const AutoPrimeNet *client, const char *path, int worker)
{
    if (client->is_per_worker || worker >= 0)
        return (client->is_per_worker || !client->is_present) && worker >= 0 &&
               (!client->workers || (unsigned)worker < client->workers);
    g_autofree char *name = g_path_get_basename(path);
    return g_str_equal(name, client->results_name);
}

static guint hash_start(const void *line)
{
    char start[HASHED_BYTES + 1] = "";
    return g_str_hash(strncat(start, line, HASHED_BYTES));
}

static void read_sent(AutoPrimeNet *client)
{
    client->sent = g_hash_table_new(hash_start, g_str_equal);
    client->texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (int worker = -1; worker < MAX_WORKERS; worker++) {
        g_autofree char *name = worker < 0 ? g_strdup("results_sent.txt")
                                           : g_strdup_printf("results_sent-%d.txt", worker);
        g_autofree char *path = g_build_filename(client->dir, name, NULL);
        if (!os_path_is_missing(path))
            g_ptr_array_add(client->texts, result_read_lines(path, lines, NULL));
    }
    for (unsigned i = 0; i < lines->len; i++)
        g_hash_table_add(client->sent, lines->pdata[i]);
}

bool autoprimenet_has_sent(AutoPrimeNet *client, const char *line)
{
    if (!client->sent)
        read_sent(client);
    return g_hash_table_contains(client->sent, line);
}

char *autoprimenet_log_path(const char *dir, int worker)
{
    g_autofree char *name = g_strdup_printf("gpuowl-%d.log", worker);
    return g_build_filename(dir, name, NULL);
}
