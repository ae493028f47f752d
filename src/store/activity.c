#include "store/activity.h"

#include "jobs/kinds.h"

#include <jansson.h>

#define FORMAT "[i i I I I f I]"
#define FACTORS_INDEX 7 /* After those, if there are any. */

char *activity_encode(const Activity *activity)
{
    int kind = 0;
    while (job_kinds[kind] != activity->kind)
        kind++;
    json_auto_t *post = json_pack(FORMAT, kind, activity->worker, (json_int_t)activity->iteration,
                                  (json_int_t)activity->total, (json_int_t)activity->errors,
                                  activity->us_per_iteration, (json_int_t)activity->time_us);
    if (activity->factors)
        json_array_append_new(post, json_string(activity->factors));
    return json_dumps(post, 0);
}

bool activity_decode(Activity *activity, const char *text)
{
    json_auto_t *post = json_loads(text, 0, NULL);
    int kind, worker;
    json_int_t iteration, total, errors, time_us;
    double speed;
    if (json_unpack(post, FORMAT, &kind, &worker, &iteration, &total, &errors, &speed, &time_us) ||
        kind < 0 || kind >= n_job_kinds)
        return false;
    const char *factors = json_string_value(json_array_get(post, FACTORS_INDEX));
    *activity = (Activity){
        job_kinds[kind], worker,  (uint32_t)iteration,     (uint32_t)total, (uint32_t)errors,
        speed,           time_us, g_intern_string(factors)};
    return true;
}
