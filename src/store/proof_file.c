#include "store/proof_file.h"

#include "base/amount.h"

#include <string.h>

#define MAGIC "PRP PROOF\n"
#define HEADER_PATTERN                                                                             \
    "^" MAGIC "VERSION=2\nHASHSIZE=64\nPOWER=([1-9]|1[0-6])(?:x([2-9]))?\n(?:BASE=3\n)?"           \
    "NUMBER=M([1-9][0-9]*)((?:/[0-9]+)*)\n"
#define MAX_HEADER_BYTES 8192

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
    g_autofree char *exponent = g_match_info_fetch(match, 3);
    g_autofree char *factors = g_match_info_fetch(match, 4);
    if (!amount_parse_count(exponent, 3, UINT32_MAX, &proof->p, NULL) || !is_prime(proof->p))
        return fail(error, LLCL_ERROR_MISMATCH, "its exponent %s is not an odd prime", exponent);
    proof->factors = *factors ? g_intern_string(g_strdelimit(factors + 1, "/", ',')) : NULL;
    g_auto(Number) product;
    mpz_init(product);
    return !proof->factors || task_multiply_factors(product, proof->factors, proof->p, NULL) ||
           fail(error, LLCL_ERROR_MISMATCH, "its factors do not divide M%u", proof->p);
}

bool proof_decode(Proof *proof, GBytes *bytes, GError **error)
{
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *start = g_strndup(size ? data : "", MIN(size, MAX_HEADER_BYTES));
    g_autoptr(GRegex) regex = g_regex_new(HEADER_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, start, 0, &match))
        return fail(error, LLCL_ERROR_USAGE, "%s",
                    g_str_has_prefix(start, MAGIC)
                        ? "its header is not that of a version 2 proof for a Mersenne number, with "
                          "base 3 and 64-bit hashes"
                        : "it is not a PRP proof");
    g_autofree char *header = g_match_info_fetch(match, 0);
    g_autofree char *power = g_match_info_fetch(match, 1), *parts = g_match_info_fetch(match, 2);
    proof->power = (unsigned)g_ascii_strtoull(power, NULL, 10);
    proof->parts = *parts ? (unsigned)g_ascii_digit_value(*parts) : 1;
    if (!decode_number(proof, match, error))
        return false;
    const size_t body = mersenne_bytes(proof->p) * (proof->power + 1) * proof->parts;
    if (size != strlen(header) + body || proof->parts > proof->p)
        return fail(error, LLCL_ERROR_MISMATCH, "it has %zu bytes, and its header calls for %zu",
                    size, strlen(header) + body);
    proof->residues = g_bytes_new_from_bytes(bytes, strlen(header), body);
    return true;
}

/* Zero would prove anything. */
bool proof_residue(const Proof *proof, unsigned index, mpz_ptr residue, GError **error)
{
    const char *data = g_bytes_get_data(proof->residues, NULL);
    return (mersenne_import(residue, data + index * mersenne_bytes(proof->p), proof->p) &&
            mpz_sgn(residue) != 0) ||
           fail(error, LLCL_ERROR_MISMATCH, "its residue %u is out of range", index + 1);
}
