#include "peers/foreign.h"

#include "base/amount.h"
#include "base/file.h"
#include "base/match.h"
#include "jobs/ll.h"
#include "jobs/prp.h"
#include "math/exponent.h"

#include <string.h>
#include <zlib.h>

typedef struct {
    const uint8_t *data;
    size_t size;
} Span;

/* A little-endian field of up to 8 bytes; 0 past the end. */
static uint64_t field(Span file, size_t offset, size_t bytes)
{
    uint64_t value = 0;
    if (offset <= file.size && bytes <= file.size - offset)
        memcpy(&value, file.data + offset, bytes);
    return value;
}

static uint32_t word(Span file, size_t offset)
{
    return (uint32_t)field(file, offset, 4);
}

static size_t word_bytes(uint64_t p)
{
    return (p + 31) / 32 * 4;
}

static bool damaged(GError **error, const char *reason)
{
    return fail(error, LLCL_ERROR_DAMAGED, "%s", reason);
}

static bool bad_checksum(GError **error)
{
    return damaged(error, "its checksum does not match");
}

/* What every format holds. */
typedef struct {
    const JobKind *kind;
    uint64_t p, iteration, shift;
    Span residue;
    bool is_shifted;
    double seconds;
} Saved;

static bool accept(Foreign *foreign, Saved saved, GError **error)
{
    if (saved.p < 3 || saved.p > MAX_EXPONENT)
        return fail(error, LLCL_ERROR_USAGE, "its exponent is not from 3 to %u", MAX_EXPONENT);
    const uint32_t p = (uint32_t)saved.p;
    Checkpoint *state = foreign->state = checkpoint_new(
        &(Checkpoint){.p = p,
                      .task.kind = saved.kind,
                      .iteration = (uint32_t)saved.iteration,
                      .imported = (uint32_t)saved.iteration,
                      .shift = (uint32_t)saved.shift,
                      .elapsed_us = (int64_t)(MIN(saved.seconds, 1e10) * G_USEC_PER_SEC)});
    if (saved.iteration > checkpoint_total(state))
        return fail(error, LLCL_ERROR_USAGE, "its iteration is past the end of the test");
    mpz_import(state->residue, saved.residue.size, -1, 1, 0, 0, saved.residue.data);
    if (saved.shift >= p || mpz_sizeinbase(state->residue, 2) > p)
        return damaged(error, "its shift or residue is out of range");
    mersenne_reduce(state->residue, p);
    if (saved.is_shifted)
        mersenne_rotate(state->residue, state->residue, p - state->shift, p);
    return true;
}

/* The most significant bit first, from zero and with no final inversion. */
static uint32_t cudalucas_crc(Span span)
{
    uint32_t table[256], crc = 0;
    for (uint32_t i = 0; i < G_N_ELEMENTS(table); i++) {
        table[i] = i << 24;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] << 1 ^ (table[i] >> 31 ? 0x04C11DB7U : 0);
    }
    for (size_t i = 0; i < span.size; i++)
        crc = crc << 8 ^ table[crc >> 24 ^ span.data[i]];
    return crc;
}

/* The shifted residue, then ten words. */
enum { CUDALUCAS_TRAILER = 40 };

static bool is_cudalucas(Span file)
{
    return file.size > CUDALUCAS_TRAILER &&
           word_bytes(word(file, file.size - CUDALUCAS_TRAILER)) + CUDALUCAS_TRAILER == file.size;
}

static bool read_cudalucas(Foreign *foreign, Span file, GError **error)
{
    const size_t end = file.size - CUDALUCAS_TRAILER;
    if (cudalucas_crc((Span){file.data, file.size - 4}) != word(file, file.size - 4))
        return bad_checksum(error);
    return accept(foreign,
                  (Saved){&ll_kind,
                          word(file, end),
                          word(file, end + 8) - 1ULL,
                          word(file, end + 12),
                          {file.data, end},
                          true,
                          word(file, end + 16) * 32768e-6},
                  error);
}

/* A line of text, with the CRC after it in version 13 and at its end before that. */
static const char *const prpll_headers[] = {
    "OWL LL 13 N=1\\*2\\^(?<p>\\d+)-1 k=(?<k>\\d+) time=(?<time>\\d+)[.\\d]*\n",
    "OWL PRP 13 N=1\\*2\\^(?<p>\\d+)-1 k=(?<k>\\d+) block=(?<block>[1-9]\\d{0,4}) "
    "res64=(?<res64>[0-9a-f]{16}) err=(?<errors>\\d{1,9}) time=(?<time>\\d+)[.\\d]*\n",
    "OWL LL 1 E=(?<p>\\d+) k=(?<k>\\d+) CRC=(?<crc>\\d+)\n",
    "OWL PRP 12 (?<p>\\d+) (?<k>\\d+) (?<block>[1-9]\\d{0,4}) (?<res64>[0-9a-f]{16}) "
    "(?<errors>\\d{1,9}) (?<crc>\\d+)\n",
};

static bool read_prpll_body(Foreign *foreign, Span file, const GMatchInfo *header, GError **error)
{
    int line_end;
    g_match_info_fetch_pos(header, 0, NULL, &line_end);
    const bool has_crc_word = !match_has(header, "crc");
    const size_t start = (size_t)line_end + (has_crc_word ? 4 : 0);
    const uint64_t p = match_number(header, "p", 10);
    if (file.size <= start || file.size != start + word_bytes(p))
        return damaged(error, "its size does not fit its exponent");
    const Span residue = {file.data + start, file.size - start};
    if (crc32_z(0, residue.data, residue.size) !=
        (has_crc_word ? word(file, (size_t)line_end) : match_number(header, "crc", 10)))
        return bad_checksum(error);
    foreign->block = (uint32_t)match_number(header, "block", 10);
    foreign->res64 = match_number(header, "res64", 16);
    if (!accept(foreign,
                (Saved){foreign->block ? &prp_kind : &ll_kind, p, match_number(header, "k", 10), 0,
                        residue, false, (double)match_number(header, "time", 10)},
                error))
        return false;
    foreign->state->errors.gerbicz = (uint32_t)match_number(header, "errors", 10);
    return true;
}

static bool read_prpll(Foreign *foreign, Span file, GError **error)
{
    g_autofree char *start = g_strndup((const char *)file.data, MIN(file.size, 256));
    for (size_t i = 0; i < G_N_ELEMENTS(prpll_headers); i++) {
        g_autoptr(GRegex) regex =
            g_regex_new(prpll_headers[i], G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
        g_autoptr(GMatchInfo) header = NULL;
        if (g_regex_match(regex, start, 0, &header))
            return read_prpll_body(foreign, file, header, error);
    }
    return fail(error, LLCL_ERROR_USAGE,
                "its header is damaged, or of a version that llcl does not know");
}

#define PRIME95_LL 0x2C7330A8U
#define PRIME95_PRP 0x87F2A91BU

/* The fields from the error code on are summed as words, but the two texts byte by byte; and then
 * the numbers, each with its word count twice. */
static bool prime95_sum_matches(Span file, size_t numbers)
{
    enum { FIRST = 52, TEXT = 120, TEXT_END = 648 };
    uint32_t sum = 0;
    size_t offset = FIRST;
    for (size_t step; offset < numbers; offset += step) {
        step = offset >= TEXT && offset < TEXT_END ? 1 : 4;
        sum += (uint32_t)field(file, offset, step);
    }
    while (offset < file.size) {
        const size_t end = offset + 4 + 4 * (size_t)word(file, offset);
        if (end > file.size)
            return false;
        for (sum += word(file, offset); offset < end; offset += 4)
            sum += word(file, offset);
    }
    return file.size > numbers && sum == word(file, 48);
}

static bool read_prime95(Foreign *foreign, Span file, GError **error)
{
    /* Where the first number is, for each version from 4 on. */
    static const size_t prp_numbers[] = {104, 648, 656, 660};
    const bool is_ll = word(file, 0) == PRIME95_LL;
    const uint32_t version = word(file, 4), state = word(file, 80);
    if (is_ll ? version != 1 : version - 4 >= G_N_ELEMENTS(prp_numbers))
        return fail(error, LLCL_ERROR_USAGE, "llcl does not know its version, %u", version);
    const size_t number = is_ll ? 64 : prp_numbers[version - 4];
    if (!prime95_sum_matches(file, number))
        return bad_checksum(error);
    const double one = 1;
    if (field(file, 8, 8) != field((Span){(const uint8_t *)&one, sizeof one}, 0, 8) ||
        word(file, 16) != 2 || word(file, 24) != UINT32_MAX)
        return fail(error, LLCL_ERROR_USAGE, "it is not for a Mersenne number");
    if (!is_ll && (word(file, 60) != 3 || word(file, 68) != 1))
        return fail(error, LLCL_ERROR_USAGE, "it is not a test by squarings of 3");
    if (!is_ll && state != 0 && state != 22 && state != 23)
        return fail(
            error, LLCL_ERROR_USAGE,
            "it was saved in the middle of an error check; try its .bu file, or let Prime95 "
            "run a little longer");
    if (!accept(foreign,
                (Saved){is_ll ? &ll_kind : &prp_kind,
                        word(file, 20),
                        word(file, 56) - (is_ll ? 2ULL : 0),
                        word(file, is_ll ? 60 : 64),
                        {file.data + number + 4, 4 * (size_t)word(file, number)},
                        true,
                        0},
                error))
        return false;
    const uint32_t code = word(file, 52), type = is_ll ? 0 : word(file, 72);
    foreign->state->task.residue_type = type >= 2 && type <= 5 ? type : 0;
    foreign->state->errors = (ErrorCounts){.jacobi = code >> 4 & 15,
                                           .roundoff = code >> 8 & 63,
                                           .stuck = code >> 14 & 1,
                                           .device = code >> 16 & 15,
                                           .gerbicz = code >> 20 & 15,
                                           .repeated = code >> 24 & 63};
    return true;
}

static bool is_mlucas(Span file)
{
    return field(file, 0, 2) == 0x0101 || field(file, 0, 2) == 0x0102;
}

/* The kind, the iteration, the plain residue and three checksums of it, then length and shift. */
static bool read_mlucas(Foreign *foreign, Span file, const char *name, GError **error)
{
    enum { START = 10, SUMS = 18 };
    const uint64_t p = g_ascii_strtoull(name + strcspn(name, DIGITS), NULL, 10);
    const size_t end = START + mersenne_bytes((uint32_t)p);
    const bool is_ll = file.data[0] == 1;
    if (p == 0 || end + SUMS > file.size)
        return damaged(error, "it is cut short, or its name is not p<exponent>");
    if (!is_ll && word(file, end + SUMS + 11) != 3)
        return fail(error, LLCL_ERROR_USAGE, "it is not a test with base 3");
    if (!accept(foreign,
                (Saved){is_ll ? &ll_kind : &prp_kind,
                        p,
                        field(file, 2, 8),
                        field(file, end + SUMS + 3, 8),
                        {file.data + START, end - START},
                        false,
                        0},
                error))
        return false;
    /* The counts of errors, which older files lack, follow a PRP test's base and Gerbicz product.
     */
    const size_t counts = end + SUMS + 11 + (is_ll ? 0 : 4 + (end - START) + SUMS + 8);
    foreign->state->errors =
        (ErrorCounts){.roundoff = word(file, counts), .gerbicz = word(file, counts + 4)};
    mpz_srcptr residue = foreign->state->residue;
    return (mersenne_res64(residue) == field(file, end, 8) &&
            mpz_fdiv_ui(residue, (1UL << 35) - 1) == field(file, end + 8, 5) &&
            mpz_fdiv_ui(residue, (1UL << 36) - 1) == field(file, end + 13, 5)) ||
           bad_checksum(error);
}

bool foreign_decode(Foreign *foreign, GBytes *bytes, const char *name, GError **error)
{
    Span file;
    file.data = g_bytes_get_data(bytes, &file.size);
    *foreign = (Foreign){0};
    if (is_cudalucas(file)) {
        foreign->program = "CUDALucas";
        return read_cudalucas(foreign, file, error);
    }
    if (file.size > 4 && memcmp(file.data, "OWL ", 4) == 0) {
        foreign->program = "PRPLL";
        return read_prpll(foreign, file, error);
    }
    if (word(file, 0) == PRIME95_LL || word(file, 0) == PRIME95_PRP) {
        foreign->program = "Prime95";
        return read_prime95(foreign, file, error);
    }
    if (file.size > 12 && file.size == 12 + 8 * (size_t)word(file, 4)) {
        foreign->program = "clLucas";
        return fail(error, LLCL_ERROR_USAGE,
                    "that format, which CUDALucas had before 2.05, holds no plain residue and no "
                    "checksum; finish the test with the program that began it");
    }
    if (is_mlucas(file)) {
        foreign->program = "Mlucas";
        return read_mlucas(foreign, file, name, error);
    }
    return fail(error, LLCL_ERROR_USAGE,
                "it is not a whole checkpoint of CUDALucas, PRPLL, Prime95 or Mlucas");
}

bool foreign_read(Foreign *foreign, const char *path, GError **error)
{
    *foreign = (Foreign){0};
    g_autoptr(GBytes) bytes = file_read(path, FOREIGN_MAX_BYTES, error);
    g_autofree char *name = g_path_get_basename(path);
    return bytes && foreign_decode(foreign, bytes, name, error);
}

/* A CRC, then the words. */
bool foreign_decode_point(GBytes *bytes, uint32_t p, mpz_ptr residue)
{
    Span file;
    file.data = g_bytes_get_data(bytes, &file.size);
    return file.size == 4 + word_bytes(p) &&
           crc32_z(0, file.data + 4, file.size - 4) == word(file, 0) &&
           mersenne_import(residue, file.data + 4, p);
}

void foreign_clear(Foreign *foreign)
{
    checkpoint_assign(&foreign->state, NULL);
}

Residue foreign_residue(const Foreign *foreign)
{
    Residue residue = residue_of(foreign->state);
    residue.imported = 0;
    if (foreign->block)
        residue.res64 = foreign->res64;
    return residue;
}
