#include "store/checkpoint.h"

#include "base/file.h"
#include "jobs/kinds.h"
#include "store/result.h"

#include <jansson.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#define MAGIC "llcl checkpoint "
#define VERSION_LINE MAGIC "1\n"
#define MAX_HEADER_BYTES 16384
#define CRC_BYTES 4

/* The header's numbers. */
static const struct {
    const char *key;
    size_t offset;
} numbers[] = {
    {"exponent", offsetof(Checkpoint, p)},
    {"iteration", offsetof(Checkpoint, iteration)},
    {"shift", offsetof(Checkpoint, shift)},
    {"residue-sum", offsetof(Checkpoint, sum)},
    {"fft-length", offsetof(Checkpoint, length)},
    {"squarings", offsetof(Checkpoint, task.squarings)},
    {"residue-type", offsetof(Checkpoint, task.residue_type)},
    {"imported-iteration", offsetof(Checkpoint, imported)},
    {"ahead-iteration", offsetof(Checkpoint, ahead.iteration)},
    {"ahead-block", offsetof(Checkpoint, ahead.block)},
    {"roundoff-errors", offsetof(Checkpoint, errors.roundoff)},
    {"jacobi-errors", offsetof(Checkpoint, errors.jacobi)},
    {"gerbicz-errors", offsetof(Checkpoint, errors.gerbicz)},
    {"stuck-errors", offsetof(Checkpoint, errors.stuck)},
    {"device-errors", offsetof(Checkpoint, errors.device)},
    {"repeated-errors", offsetof(Checkpoint, errors.repeated)},
    {"detour-length", offsetof(Checkpoint, plan_changes.min_length)},
};

static uint32_t stored_crc(const uint8_t *data, size_t size)
{
    return GUINT32_TO_LE((uint32_t)crc32_z(0, data, size));
}

static char *encode_header(const Checkpoint *checkpoint)
{
    const Task *task = &checkpoint->task;
    json_auto_t *header = json_pack("{ss ss ss* ss*}", "test", task->kind->name, "aid", task->aid,
                                    "known-factors", task->factors, "start-hash",
                                    *checkpoint->start_hash ? checkpoint->start_hash : NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        json_object_set_new(header, numbers[i].key,
                            json_integer(G_STRUCT_MEMBER(uint32_t, checkpoint, numbers[i].offset)));
    const PlanChanges *changes = &checkpoint->plan_changes;
    json_object_update_new(
        header,
        json_pack("{ss sb sb sI sb ss* sb}", "detour-device", changes->device, "detour-portable",
                  changes->portable, "detour-clfft", changes->clfft, "elapsed-us",
                  (json_int_t)checkpoint->elapsed_us, "jacobi-passed", checkpoint->jacobi_passed,
                  "result", checkpoint->result_line, "reported", checkpoint->reported));
    if (changes->fp64)
        json_object_set_new(header, "detour-fp64", json_true());
    if (checkpoint->is_trimmed)
        json_object_set_new(header, "trimmed", json_true());
    return json_dumps(header, JSON_COMPACT);
}

/* A trimmed residue has the room of 65 bits, since 64 ones would stand for zero. */
static uint32_t stored_bits(const Checkpoint *checkpoint)
{
    return checkpoint->is_trimmed ? 65 : checkpoint->p;
}

GBytes *checkpoint_encode(const Checkpoint *checkpoint)
{
    g_autofree char *json = encode_header(checkpoint);
    g_autofree char *header = g_strconcat(VERSION_LINE, json, "\n", NULL);
    GByteArray *bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const uint8_t *)header, (guint)strlen(header));
    mersenne_export(bytes, checkpoint->residue, stored_bits(checkpoint));
    if (checkpoint->ahead.iteration) {
        mersenne_export(bytes, checkpoint->ahead.residue, checkpoint->p);
        mersenne_export(bytes, checkpoint->ahead.product, checkpoint->p);
    }
    const uint32_t crc = stored_crc(bytes->data, bytes->len);
    return g_byte_array_free_to_bytes(g_byte_array_append(bytes, (const uint8_t *)&crc, CRC_BYTES));
}

static bool decode_task(Task *task, json_t *header)
{
    const char *test, *aid, *factors = NULL;
    if (json_unpack(header, "{ss ss s?s}", "test", &test, "aid", &aid, "known-factors", &factors) ||
        (*aid && !task_set_aid(task, aid)))
        return false;
    task->factors = g_intern_string(factors);
    task->kind = job_kind_named(test);
    return task->kind;
}

static bool is_consistent(const Checkpoint *checkpoint)
{
    const uint32_t p = checkpoint->p, total = checkpoint_total(checkpoint);
    const Ahead *ahead = &checkpoint->ahead;
    const bool ahead_fits = !checkpoint->task.kind->passes_jacobi && ahead->block > 0 &&
                            ahead->iteration > checkpoint->iteration && ahead->iteration <= total;
    return p >= 2 && total <= job_most_iterations(checkpoint->task.kind, p) &&
           checkpoint->task.residue_type <= 5 && checkpoint->shift < p &&
           checkpoint->iteration <= total && checkpoint->elapsed_us >= 0 &&
           checkpoint->elapsed_us < INT64_MAX / 2 && (!ahead->iteration || ahead_fits) &&
           (checkpoint->iteration == total) == (checkpoint->result_line != NULL) &&
           (checkpoint->result_line || !checkpoint->reported) &&
           (checkpoint->reported || !checkpoint->is_trimmed);
}

static bool decode_header(Checkpoint *checkpoint, const char *text, size_t size)
{
    json_auto_t *header = json_loadb(text, size, JSON_REJECT_DUPLICATES, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        const bool is_optional = numbers[i].offset == offsetof(Checkpoint, sum);
        json_int_t value = 0;
        if (json_unpack(header, is_optional ? "{s?I}" : "{sI}", numbers[i].key, &value) ||
            value < 0 || value > UINT32_MAX)
            return false;
        G_STRUCT_MEMBER(uint32_t, checkpoint, numbers[i].offset) = (uint32_t)value;
    }
    const char *device, *result = NULL, *start_hash = "";
    json_int_t elapsed_us;
    int portable, clfft, passed, reported;
    if (!decode_task(&checkpoint->task, header) ||
        json_unpack(header, "{ss sb sb sI sb s?s sb s?s}", "detour-device", &device,
                    "detour-portable", &portable, "detour-clfft", &clfft, "elapsed-us", &elapsed_us,
                    "jacobi-passed", &passed, "result", &result, "reported", &reported,
                    "start-hash", &start_hash) ||
        strlen(start_hash) >= sizeof checkpoint->start_hash ||
        strlen(device) >= sizeof checkpoint->plan_changes.device)
        return false;
    g_strlcpy(checkpoint->plan_changes.device, device, sizeof checkpoint->plan_changes.device);
    g_strlcpy(checkpoint->start_hash, start_hash, sizeof checkpoint->start_hash);
    checkpoint->plan_changes.portable = portable;
    checkpoint->plan_changes.fp64 = json_is_true(json_object_get(header, "detour-fp64"));
    checkpoint->plan_changes.clfft = clfft;
    checkpoint->elapsed_us = elapsed_us;
    checkpoint->jacobi_passed = passed;
    checkpoint->result_line = g_strdup(result);
    checkpoint->result = result ? result_parse(result) : (Result){0};
    checkpoint->reported = reported;
    checkpoint->is_trimmed = json_is_true(json_object_get(header, "trimmed"));

    return is_consistent(checkpoint);
}

static Checkpoint *refuse(GError **error, LlclError code, const char *reason)
{
    fail(error, code, "%s", reason);
    return NULL;
}

Checkpoint *checkpoint_decode(GBytes *bytes, GError **error)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size < strlen(VERSION_LINE) + CRC_BYTES || memcmp(data, MAGIC, strlen(MAGIC)) != 0)
        return refuse(error, LLCL_ERROR_DAMAGED, "it is not an llcl checkpoint");
    const char *end = data + size - CRC_BYTES;
    const uint32_t crc = stored_crc((const uint8_t *)data, size - CRC_BYTES);
    if (memcmp(end, &crc, CRC_BYTES) != 0)
        return refuse(error, LLCL_ERROR_DAMAGED, "its checksum does not match");
    if (memcmp(data, VERSION_LINE, strlen(VERSION_LINE)) != 0)
        return refuse(error, LLCL_ERROR_USAGE, "it was written by a later version of llcl");

    const char *header = data + strlen(VERSION_LINE);
    const char *newline = memchr(header, '\n', (size_t)(end - header));
    g_autoptr(Checkpoint) checkpoint = checkpoint_new(&(Checkpoint){0});
    if (!newline || !decode_header(checkpoint, header, (size_t)(newline - header)) ||
        (size_t)(end - newline - 1) !=
            (checkpoint->ahead.iteration ? 3 : 1) * mersenne_bytes(stored_bits(checkpoint)))
        return refuse(error, LLCL_ERROR_DAMAGED, "its header is not valid");
    mpz_ptr residues[] = {checkpoint->residue, checkpoint->ahead.residue,
                          checkpoint->ahead.product};
    const size_t step = mersenne_bytes(checkpoint->p);
    for (size_t i = 0; i < (checkpoint->ahead.iteration ? 3U : 1U); i++)
        if (!mersenne_import(residues[i], newline + 1 + i * step, stored_bits(checkpoint)))
            return refuse(error, LLCL_ERROR_DAMAGED, "its residue is out of range");
    if (!checkpoint_check_intact(checkpoint, NULL))
        return refuse(error, LLCL_ERROR_DAMAGED,
                      "its residue changed in memory before it was saved");
    return g_steal_pointer(&checkpoint);
}

Checkpoint *checkpoint_peek(const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    char line[MAX_HEADER_BYTES];
    g_autoptr(Checkpoint) checkpoint = checkpoint_new(&(Checkpoint){0});
    const bool is_valid = fgets(line, sizeof line, file) && g_str_equal(line, VERSION_LINE) &&
                          fgets(line, sizeof line, file) &&
                          decode_header(checkpoint, line, strlen(line));
    (void)fclose(file);
    return is_valid ? g_steal_pointer(&checkpoint) : NULL;
}

bool checkpoint_write(const Checkpoint *checkpoint, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = checkpoint_encode(checkpoint);
    return file_replace(path, bytes, error);
}

Checkpoint *checkpoint_read(const char *path, uint32_t p, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, MAX_HEADER_BYTES + 3 * mersenne_bytes(p), error);
    if (!bytes)
        return NULL;
    Checkpoint *checkpoint = checkpoint_decode(bytes, error);
    if (checkpoint && checkpoint->p == p)
        return checkpoint;
    if (checkpoint)
        fail(error, LLCL_ERROR_DAMAGED, "it is for M%u", checkpoint->p);
    checkpoint_assign(&checkpoint, NULL);
    g_prefix_error(error, "%s cannot be used: ", path);
    return NULL;
}
