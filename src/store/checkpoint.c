#include "store/checkpoint.h"

#include <jansson.h>
#include <stddef.h>
#include <string.h>
#include <zlib.h>

#define MAGIC "llcl checkpoint "
#define VERSION_LINE MAGIC "1\n"
#define MAX_HEADER_BYTES 65536
#define CRC_BYTES 4

/* The header's numbers. */
static const struct {
    const char *key;
    size_t offset;
} numbers[] = {
    {"exponent", offsetof(Checkpoint, p)},
    {"iteration", offsetof(Checkpoint, iteration)},
    {"shift", offsetof(Checkpoint, shift)},
    {"fft-length", offsetof(Checkpoint, length)},
    {"roundoff-errors", offsetof(Checkpoint, errors.roundoff)},
    {"jacobi-errors", offsetof(Checkpoint, errors.jacobi)},
    {"stuck-errors", offsetof(Checkpoint, errors.stuck)},
    {"device-errors", offsetof(Checkpoint, errors.device)},
    {"repeated-errors", offsetof(Checkpoint, errors.repeated)},
    {"detour-length", offsetof(Checkpoint, detour.min_length)},
};

Checkpoint *checkpoint_new(const Checkpoint *model)
{
    Checkpoint *checkpoint = g_atomic_rc_box_new(Checkpoint);
    *checkpoint = *model;
    mpz_init(checkpoint->residue);
    checkpoint->result = g_strdup(model->result);
    return checkpoint;
}

Checkpoint *checkpoint_copy(const Checkpoint *checkpoint)
{
    Checkpoint *copy = checkpoint_new(checkpoint);
    mpz_set(copy->residue, checkpoint->residue);
    return copy;
}

Checkpoint *checkpoint_ref(Checkpoint *checkpoint)
{
    return g_atomic_rc_box_acquire(checkpoint);
}

static void clear(void *data)
{
    Checkpoint *checkpoint = data;
    mpz_clear(checkpoint->residue);
    g_free(checkpoint->result);
}

void checkpoint_unref(Checkpoint *checkpoint)
{
    g_atomic_rc_box_release_full(checkpoint, clear);
}

void checkpoint_assign(Checkpoint **slot, Checkpoint *checkpoint)
{
    Checkpoint *old = *slot;
    *slot = checkpoint ? checkpoint_ref(checkpoint) : NULL;
    if (old)
        checkpoint_unref(old);
}

static size_t residue_bytes(uint32_t p)
{
    return ((size_t)p + 7) / 8;
}

size_t checkpoint_max_bytes(uint32_t p)
{
    return MAX_HEADER_BYTES + residue_bytes(p) + CRC_BYTES;
}

static uint32_t stored_crc(const uint8_t *data, size_t size)
{
    return GUINT32_TO_LE((uint32_t)crc32_z(0, data, size));
}

static char *encode_header(const Checkpoint *checkpoint)
{
    json_auto_t *header = json_pack("{ss}", "test", "LL");
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        json_object_set_new(header, numbers[i].key,
                            json_integer(G_STRUCT_MEMBER(uint32_t, checkpoint, numbers[i].offset)));
    const Detour *detour = &checkpoint->detour;
    json_object_update_new(header, json_pack("{ss sb sb sI sb ss* sb}", "detour-device",
                                             detour->device, "detour-portable", detour->portable,
                                             "detour-clfft", detour->clfft, "elapsed-us",
                                             (json_int_t)checkpoint->elapsed_us, "jacobi-passed",
                                             checkpoint->jacobi_passed, "result",
                                             checkpoint->result, "reported", checkpoint->reported));
    return json_dumps(header, JSON_COMPACT);
}

GBytes *checkpoint_encode(const Checkpoint *checkpoint)
{
    g_autofree char *json = encode_header(checkpoint);
    g_autofree char *header = g_strconcat(VERSION_LINE, json, "\n", NULL);
    const size_t start = strlen(header), end = start + residue_bytes(checkpoint->p);
    /* Exporting whole limbs is much faster, and may run a few zeros past the end. */
    uint8_t *data = g_malloc0(end + sizeof(mp_limb_t));
    memcpy(data, header, start);
    mpz_export(data + start, NULL, -1, sizeof(mp_limb_t), -1, 0, checkpoint->residue);
    const uint32_t crc = stored_crc(data, end);
    memcpy(data + end, &crc, CRC_BYTES);
    return g_bytes_new_take(data, end + CRC_BYTES);
}

static bool decode_header(Checkpoint *checkpoint, const char *text, size_t size)
{
    json_auto_t *header = json_loadb(text, size, JSON_REJECT_DUPLICATES, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        json_int_t value;
        if (json_unpack(header, "{sI}", numbers[i].key, &value) || value < 0 || value > UINT32_MAX)
            return false;
        G_STRUCT_MEMBER(uint32_t, checkpoint, numbers[i].offset) = (uint32_t)value;
    }
    const char *test, *device, *result = NULL;
    json_int_t elapsed_us;
    int portable, clfft, passed, reported;
    if (json_unpack(header, "{ss ss sb sb sI sb s?s sb}", "test", &test, "detour-device", &device,
                    "detour-portable", &portable, "detour-clfft", &clfft, "elapsed-us", &elapsed_us,
                    "jacobi-passed", &passed, "result", &result, "reported", &reported) ||
        strlen(device) >= sizeof checkpoint->detour.device)
        return false;
    g_strlcpy(checkpoint->detour.device, device, sizeof checkpoint->detour.device);
    checkpoint->detour.portable = portable;
    checkpoint->detour.clfft = clfft;
    checkpoint->elapsed_us = elapsed_us;
    checkpoint->jacobi_passed = passed;
    checkpoint->result = g_strdup(result);
    checkpoint->reported = reported;

    const uint32_t p = checkpoint->p;
    return g_str_equal(test, "LL") && p >= 2 && checkpoint->shift < p && elapsed_us >= 0 &&
           elapsed_us < INT64_MAX / 2 && checkpoint->iteration <= p - 2 &&
           (checkpoint->iteration == p - 2) == (result != NULL) && (result || !reported);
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
        (size_t)(end - newline - 1) != residue_bytes(checkpoint->p))
        return refuse(error, LLCL_ERROR_DAMAGED, "its header is not valid");
    mpz_import(checkpoint->residue, residue_bytes(checkpoint->p), -1, 1, 0, 0, newline + 1);
    if (mpz_sizeinbase(checkpoint->residue, 2) > checkpoint->p ||
        mpz_scan0(checkpoint->residue, 0) == checkpoint->p)
        return refuse(error, LLCL_ERROR_DAMAGED, "its residue is out of range");
    return g_steal_pointer(&checkpoint);
}
