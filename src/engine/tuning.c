#include "engine/tuning.h"

#include "base/file.h"
#include "engine/choice.h"
#include "engine/lengths.h"
#include "kernel_sources.h"

#include <string.h>

uint32_t tuning_last_exponent(const Plan *plan)
{
    const uint32_t length = length_shortest_safe(plan);
    return length ? MIN(length_max_exponent(plan, length), MAX_EXPONENT) : plan->p;
}

static char *record_path(const Plan *plan, const char *subject, const char *cache_dir)
{
    g_autofree char *key = g_strdup_printf("%s %u %u\n%s%s", subject, plan->limits.ptx,
                                           plan->limits.local_bytes, common_source, fused_source);
    return gpu_cache_path(cache_dir, "tuned", plan->device, key);
}

static char *load(const Plan *plan, const char *subject, const char *cache_dir)
{
    g_autofree char *path = cache_dir ? record_path(plan, subject, cache_dir) : NULL;
    char *record = NULL;
    return path && g_file_get_contents(path, &record, NULL, NULL) ? record : NULL;
}

static bool store(const Plan *plan, const char *subject, const char *record, const char *cache_dir,
                  GError **error)
{
    g_autofree char *path = record_path(plan, subject, cache_dir);
    g_autoptr(GBytes) bytes = g_bytes_new(record, strlen(record));
    return file_make_dir(cache_dir, 0700, error) && file_replace(path, bytes, error);
}

static char *range_of(Plan plan, NumberType numbers)
{
    plan.numbers = numbers;
    return g_strdup_printf("%s to %u", numbers_name(numbers), tuning_last_exponent(&plan));
}

static char *both_ranges(const Plan *plan)
{
    g_autofree char *first = range_of(*plan, NUMBERS_FP64),
                    *second = range_of(*plan, NUMBERS_NO_FP64);
    return g_strconcat(first, second, NULL);
}

static char *record_of(const Plan *plan)
{
    g_autofree char *shape = shape_describe(&plan->shape), *options = shape_options(&plan->shape);
    return g_strdup_printf("%u words, %s, %u and %u registers\n%s\n", plan->length, shape,
                           plan->shape.columns.registers, plan->shape.rows.registers, options);
}

static bool find_candidate(Plan *plan, Ranking ranking, const char *record)
{
    g_autoptr(GArray) candidates = plan_candidates(plan, ranking);
    for (unsigned i = 0; i < candidates->len; i++) {
        const Plan *candidate = &g_array_index(candidates, Plan, i);
        g_autofree char *text = record_of(candidate);
        if (g_str_equal(text, record)) {
            *plan = *candidate;
            return true;
        }
    }
    return false;
}

bool tuning_apply(Plan *plan, const char *cache_dir)
{
    g_autofree char *range = plan->engine->shapes ? range_of(*plan, plan->numbers) : NULL;
    g_autofree char *record = range ? load(plan, range, cache_dir) : NULL;
    return record &&
           (find_candidate(plan, BY_MODEL, record) || find_candidate(plan, BY_COUNT, record));
}

bool tuning_store(const Plan *plan, const char *cache_dir, GError **error)
{
    g_autofree char *range = range_of(*plan, plan->numbers), *record = record_of(plan);
    return store(plan, range, record, cache_dir, error);
}

bool tuning_find_numbers(NumberType *numbers, const Plan *plan, const char *cache_dir)
{
    g_autofree char *ranges = both_ranges(plan), *record = load(plan, ranges, cache_dir);
    *numbers = g_strcmp0(record, numbers_name(NUMBERS_FP64)) ? NUMBERS_NO_FP64 : NUMBERS_FP64;
    return g_strcmp0(record, numbers_name(*numbers)) == 0;
}

bool tuning_store_numbers(NumberType numbers, const Plan *plan, const char *cache_dir,
                          GError **error)
{
    g_autofree char *ranges = both_ranges(plan);
    return store(plan, ranges, numbers_name(numbers), cache_dir, error);
}
