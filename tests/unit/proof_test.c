/* Proofs: their points, and what the verifier accepts. */
#include "engine/kinds.h"
#include "math/proof_layout.h"
#include "proof/proof.h"
#include "support.h"

#include <string.h>

static void test_points_rise_and_are_found(void)
{
    for (unsigned round = 0; round < 300; round++) {
        const uint32_t p = 3 + support_random(1U << (2 + round % 28));
        const unsigned power = proof_limit_power(p, 1 + support_random(8), 0);
        uint32_t before = 0;
        for (uint32_t index = 1; index < 1U << power; index++) {
            const uint32_t point = proof_point(p, power, index);
            g_assert_true(point > before && point < p);
            g_assert_cmpuint(proof_next_point(p, power, before + 1), ==, point);
            g_assert_cmpuint(proof_next_point(p, power, point), ==, point);
            before = point;
        }
        g_assert_cmpuint(proof_next_point(p, power, before + 1), ==, UINT32_MAX);
    }
}

static bool is_accepted(const void *data, size_t size)
{
    const char *path = support_path("proof");
    assert_succeeds(g_file_set_contents_full, path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE,
                    0666);
    g_auto(Proof) proof = {0};
    if (!proof_read(&proof, path, NULL))
        return false;
    g_autoptr(Engine) engine =
        engine_new(&(Plan){.engine = &gmp_engine, .p = proof.p}, PROOF_LEAST_REGISTERS, NULL, NULL);
    g_auto(Number) last;
    mpz_init(last);
    return proof_verify(&proof,
                        &(BatchedEngine){.engine = engine, .batch_size = batch_size_new(false)},
                        last, NULL);
}

static void test_any_changed_byte_is_rejected(void)
{
    size_t size;
    g_autofree uint8_t *data = g_bytes_unref_to_data(support_read_data("523-3.proof"), &size);
    const size_t header = size - 4 * mersenne_bytes(523);
    g_assert_true(is_accepted(data, size));
    for (size_t i = 0; i < size; i++) {
        const uint8_t original = data[i];
        for (unsigned change = 1; change < (i < header ? 256 : 3); change++) {
            data[i] = (uint8_t)(original ^ (i < header ? change : 1 + support_random(255)));
            g_assert_false(is_accepted(data, size));
        }
        data[i] = original;
        g_assert_false(is_accepted(data, i));
    }
    memset(data + header, 0, size - header);
    g_assert_false(is_accepted(data, size));
}

/* As Prime95 writes them: one squaring outside, then two stretches of 261, each with a middle. */
static void test_a_proof_in_parts(void)
{
    static const char header[] = "PRP PROOF\nVERSION=2\nHASHSIZE=64\nPOWER=1x2\nNUMBER=M523\n";
    static const uint32_t iterations[] = {262, 1 + 131, 523, 262 + 131};
    g_autoptr(GByteArray) file =
        g_byte_array_append(g_byte_array_new(), (const uint8_t *)header, sizeof header - 1);
    g_auto(Number) x;
    mpz_init(x);
    for (size_t i = 0; i < G_N_ELEMENTS(iterations); i++) {
        mpz_set_ui(x, 3);
        for (uint32_t k = 0; k < iterations[i]; k++)
            mersenne_square_add(x, 0, 0, 523);
        mersenne_export(file, x, 523);
    }
    g_assert_true(is_accepted(file->data, file->len));
    file->data[file->len - 9] ^= 1;
    g_assert_false(is_accepted(file->data, file->len));
}

/* The factor is 1 modulo 4, so that the Jacobi symbol misses a sign there. */
#define FORGED_P 10007
#define FACTOR 240169
#define FORGED_POWER 3

typedef enum { HONEST, NEGATED, ZERO_MODULO_FACTOR, NEGATED_MODULO_FACTOR, N_FORGERIES } Forgery;

/* Multiplies the value by `times` modulo FACTOR, and leaves it as it is modulo the rest of M. */
static void scale_modulo_factor(mpz_ptr value, long times, mpz_srcptr modulus)
{
    g_auto(Number) one;
    g_auto(Number) inverse;
    mpz_init(one);
    mpz_init_set_ui(inverse, FACTOR);
    mpz_divexact_ui(one, modulus, FACTOR);
    mpz_invert(inverse, one, inverse);
    mpz_mul(one, one, inverse);
    mpz_mul_si(one, one, times - 1);
    mpz_add_ui(one, one, 1);
    mpz_mul(value, value, one);
    mpz_mod(value, value, modulus);
}

/* A proof whose claims all follow from each other. */
static GByteArray *forge(Forgery forgery)
{
    g_autofree char *header = proof_format_header(
        &(Proof){FORGED_P, forgery == NEGATED_MODULO_FACTOR ? G_STRINGIFY(FACTOR) : NULL,
                 FORGED_POWER, 1, NULL});
    GByteArray *file =
        g_byte_array_append(g_byte_array_new(), (const uint8_t *)header, (guint)strlen(header));
    g_auto(Number) modulus;
    g_auto(Number) start;
    g_auto(Number) value;
    mpz_inits(modulus, value, NULL);
    mpz_init_set_ui(start, 3);
    mersenne_modulus(modulus, FORGED_P);
    ProofHash hash;
    for (unsigned level = 0; level <= FORGED_POWER; level++) {
        mpz_ui_pow_ui(value, 2, proof_span(FORGED_P, level));
        mpz_powm(value, start, value, modulus);
        if (level == 0 && forgery == NEGATED)
            mpz_sub(value, modulus, value);
        if (level == 0 && forgery == NEGATED_MODULO_FACTOR)
            scale_modulo_factor(value, -1, modulus);
        if (level == 2 && forgery == ZERO_MODULO_FACTOR)
            scale_modulo_factor(value, 0, modulus);
        mersenne_export(file, value, FORGED_P);
        hash = proof_hash(level ? &hash : NULL, value, FORGED_P);
        if (level == 0)
            continue;
        mpz_powm_ui(start, start, proof_challenge(&hash), modulus);
        mpz_mul(start, start, value);
    }
    return file;
}

static void test_forgeries_are_rejected(void)
{
    for (Forgery forgery = HONEST; forgery < N_FORGERIES; forgery++) {
        g_autoptr(GByteArray) file = forge(forgery);
        g_assert_true(is_accepted(file->data, file->len) == (forgery == HONEST));
    }
}

int main(int argc, char **argv)
{
    support_init(&argc, &argv);
    g_test_add_func("/proof/points-rise-and-are-found", test_points_rise_and_are_found);
    g_test_add_func("/proof/any-changed-byte-is-rejected", test_any_changed_byte_is_rejected);
    g_test_add_func("/proof/in-parts", test_a_proof_in_parts);
    g_test_add_func("/proof/forgeries-are-rejected", test_forgeries_are_rejected);
    return g_test_run();
}
