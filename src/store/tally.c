#include "store/tally.h"

#include "base/file.h"
#include "store/lock.h"

#define MAX_DAYS 31
#define MAX_BYTES 65536

static char *tally_path(const char *dir)
{
    return g_build_filename(dir, ".days.llcl", NULL);
}

json_t *tally_read(const char *dir)
{
    g_autofree char *path = tally_path(dir);
    g_autoptr(GBytes) bytes = file_read_kept(path, MAX_BYTES, NULL);
    json_auto_t *days = bytes ? json_loads(g_bytes_get_data(bytes, NULL), 0, NULL) : NULL;
    return json_is_object(days) ? json_incref(days) : json_object();
}

/* An object keeps its keys in the order that they came in. */
void tally_add(const char *dir, uint32_t iterations)
{
    g_autoptr(Claim) claim = lock_claim_briefly(dir, ".days-lock.llcl");
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *today = g_date_time_format(now, "%F"), *path = tally_path(dir);
    json_auto_t *days = tally_read(dir);
    json_object_set_new(
        days, today, json_integer(json_integer_value(json_object_get(days, today)) + iterations));
    while (json_object_size(days) > MAX_DAYS)
        json_object_del(days, json_object_iter_key(json_object_iter(days)));
    g_autofree char *text = json_dumps(days, 0);
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL);
}
