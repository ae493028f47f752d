#include "store/proof_file.h"

#include "base/amount.h"
#include "base/file.h"
#include "base/match.h"

#include <string.h>

#define MAGIC "PRP PROOF\n"
#define HEADER_PATTERN                                                                             \
    "^" MAGIC                                                                                      \
    "VERSION=2\nHASHSIZE=64\nPOWER=(?<power>[1-9]|1[0-6])(?:x(?<parts>[2-9]))?\n(?:BASE=3\n)?"     \
    "NUMBER=M(?<p>[1-9][0-9]*)(?<factors>(?:/[0-9]+)*)\n"
#define MAX_HEADER_BYTES 8192
#define MAX_PROOF_BYTES ((size_t)4000 << 20)

void proof_clear(Proof *proof)
{
    g_clear_pointer(&proof->residues, g_bytes_unref);
}

char *proof_format_header(const Proof *proof)
{
    g_autofree char *number = task_name_number(proof->p, proof->factors);
    return g_strdup_printf(MAGIC "VERSION=2\nHASHSIZE=64\nPOWER=%u\nNUMBER=%s\n", proof->power,
                           number);
}

static bool decode_number(Proof *proof, const GMatchInfo *match, GError **error)
{
    g_autofree char *exponent = g_match_info_fetch_named(match, "p");
    if (!amount_parse_count(exponent, 3, UINT32_MAX, &proof->p, NULL) || !is_prime(proof->p))
        return fail(error, LLCL_ERROR_MISMATCH, "its exponent %s is not an odd prime", exponent);
    proof->factors = match_factors(match);
    g_auto(Number) product;
    mpz_init(product);
    return !proof->factors || task_multiply_factors(product, proof->factors, proof->p, NULL) ||
           fail(error, LLCL_ERROR_MISMATCH, "its factors do not divide M%u", proof->p);
}

/* Takes no byte past the header's last line, since a pipe cannot give any back. */
static bool read_header(GString *header, OsFile *file, GError **error)
{
    for (char byte = 0;
         header->len < MAX_HEADER_BYTES && !(byte == '\n' && strstr(header->str, "\nNUMBER="));) {
        size_t count;
        const bool is_read = os_file_read(file, &byte, 1, &count, error);
        if (count == 0)
            return is_read;
        g_string_append_c(header, byte);
    }
    return true;
}

static bool decode_header(Proof *proof, const char *header, GError **error)
{
    g_autoptr(GRegex) regex = g_regex_new(HEADER_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, header, 0, &match))
        return fail(error, LLCL_ERROR_USAGE, "%s",
                    g_str_has_prefix(header, MAGIC)
                        ? "its header is not that of a version 2 proof for a Mersenne number, with "
                          "base 3 and 64-bit hashes"
                        : "it is not a PRP proof");
    proof->power = (unsigned)match_number(match, "power", 10);
    proof->parts = MAX((unsigned)match_number(match, "parts", 10), 1);
    return decode_number(proof, match, error);
}

bool proof_read(Proof *proof, const char *path, GError **error)
{
    g_autoptr(OsFile) file = os_file_open(path, OS_TO_READ, error);
    g_autoptr(GString) header = g_string_new(NULL);
    if (!file || !read_header(header, file, error))
        return file_fail(error, "read", path);
    if (!decode_header(proof, header->str, error))
        return false;
    proof->residues = file_read_from(file, path, MAX_PROOF_BYTES, error);
    if (!proof->residues)
        return false;
    const size_t size = g_bytes_get_size(proof->residues);
    const size_t due = mersenne_bytes(proof->p) * (proof->power + 1) * proof->parts;
    return (size == due && proof->parts <= proof->p) ||
           fail(error, LLCL_ERROR_MISMATCH, "it has %zu bytes, and its header calls for %zu",
                header->len + size, header->len + due);
}

/* Zero would prove anything. */
bool proof_residue(const Proof *proof, unsigned index, mpz_ptr residue, GError **error)
{
    const char *data = g_bytes_get_data(proof->residues, NULL);
    return (mersenne_import(residue, data + index * mersenne_bytes(proof->p), proof->p) &&
            mpz_sgn(residue) != 0) ||
           fail(error, LLCL_ERROR_MISMATCH, "its residue %u is out of range", index + 1);
}
