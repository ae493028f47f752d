#include "math/prime_field.h"

#include "math/mersenne.h"

static FieldNumber multiply(FieldNumber a, FieldNumber b, uint64_t q)
{
    return (FieldNumber){(uint32_t)(((uint64_t)a.re * b.re + (q - a.im) * b.im) % q),
                         (uint32_t)(((uint64_t)a.re * b.im + (uint64_t)a.im * b.re) % q)};
}

static FieldNumber power(FieldNumber base, uint64_t exponent, uint32_t q)
{
    FieldNumber result = {1, 0};
    for (; exponent; exponent /= 2, base = multiply(base, base, q))
        if (exponent % 2)
            result = multiply(result, base, q);
    return result;
}

uint32_t prime_field_find(uint32_t points, uint32_t below)
{
    for (uint32_t multiple = below / points * points; multiple; multiple -= points)
        if (is_prime(multiple - 1))
            return multiple - 1;
    return 0;
}

/* For a root whose order divides `points`. */
static bool has_full_order(FieldNumber root, uint32_t points, uint32_t q)
{
    for (uint32_t factor = 2, rest = points; rest > 1; factor++) {
        if (rest % factor == 0 && power(root, points / factor, q).re == 1)
            return false;
        while (rest % factor == 0)
            rest /= factor;
    }
    return true;
}

/* As q = 7 mod 8, 2 is a square, so its order divides (q - 1) / 2. That is odd, and as it is one
 * less than a multiple of points / 2, prime to the root's order. */
static uint32_t find_root_of_two(uint32_t q, uint32_t points)
{
    g_auto(Number) exponent, order;
    mpz_init_set_ui(exponent, 2UL * points);
    mpz_init_set_ui(order, (q - 1) / 2);
    mpz_invert(exponent, exponent, order);
    return power((FieldNumber){2, 0}, mpz_get_ui(exponent), q).re;
}

/* Any number to the power q - 1 has the norm 1, and those have order q + 1. */
PrimeField prime_field_new(uint32_t q, uint32_t points)
{
    FieldNumber root = {1, 0};
    for (uint32_t x = 2; !has_full_order(root, points, q); x++)
        root = power((FieldNumber){x, 1}, (q - 1ULL) * ((q + 1) / points), q);
    if (power(root, points / 4, q).im != 1)
        root.im = q - root.im;
    return (PrimeField){q, points, root, find_root_of_two(q, points)};
}

uint32_t prime_field_multiply(const PrimeField *field, uint64_t a, uint64_t b)
{
    return (uint32_t)(a % field->q * (b % field->q) % field->q);
}

uint32_t prime_field_invert(const PrimeField *field, uint64_t a)
{
    return power((FieldNumber){(uint32_t)(a % field->q), 0}, field->q - 2, field->q).re;
}

FieldNumber prime_field_root(const PrimeField *field, uint64_t k, uint64_t n)
{
    return power(field->root, k % n * (field->points / n), field->q);
}

uint32_t prime_field_weight(const PrimeField *field, int64_t phase)
{
    const int64_t order = field->q - 1;
    const int64_t exponent = phase % order + (phase < 0 ? order : 0);
    return power((FieldNumber){field->root_of_two, 0}, (uint64_t)exponent, field->q).re;
}

int32_t prime_field_centre(const PrimeField *field, uint32_t a)
{
    return (int32_t)a - (a > field->q / 2 ? (int32_t)field->q : 0);
}
