/* The host's side of cl/numbers: the number types, and their constants and table entries.
 *
 * A type is a tuple of lanes: its primes, then one lane of floating point. */
#pragma once

#include "math/prime_field.h"

#include <glib.h>

#define MAX_PRIMES 2

/* All zeros is doubles alone. */
typedef struct {
    bool single; /* The real lane has floats. */
    uint8_t primes;
} NumberType;

#define NUMBERS_FP64 ((NumberType){false, 0})
#define NUMBERS_NO_FP64 ((NumberType){true, 2})

/* As in "fp64" or "fp32+2p". */
const char *numbers_name(NumberType type);
unsigned numbers_lanes(NumberType type);

/* A Point, as in tables; a word of all lanes, as in the matrix; and a carry. */
unsigned numbers_point_bytes(NumberType type);
unsigned numbers_word_bytes(NumberType type);
unsigned numbers_carry_bytes(NumberType type);

/* The product of the primes that the type has at this length, or 0 if there are too few. */
uint64_t numbers_modulus(NumberType type, uint32_t length);

/* A type at one length. */
typedef struct {
    NumberType type;
    uint32_t length;
    uint64_t modulus;
    PrimeField fields[MAX_PRIMES];
} Numbers;

/* The length must have enough primes. */
Numbers numbers_new(NumberType type, uint32_t length);

/* The source that tells the kernels all this, to go before theirs. */
char *numbers_source(const Numbers *numbers);

/* exp(2 pi i k / n) times the weight 2^(phase / length). */
typedef struct {
    uint64_t k, n;
    int64_t phase;
    /* These are for the real lane only. */
    double scale;  /* A further factor, or 0. */
    bool less_one; /* For mul_near_one. */
} Twiddle;

/* An empty table of Point. */
GArray *numbers_table(const Numbers *numbers);
void numbers_append(GArray *table, const Numbers *numbers, unsigned lane, Twiddle twiddle);

/* The share by which rounding makes the twiddle too large in the real lane. */
long double numbers_bias(const Numbers *numbers, Twiddle twiddle);

/* Writes a Real, and returns its size. */
size_t numbers_put_real(NumberType type, void *to, long double x);

/* Half a twiddle of a prime lane. */
int32_t numbers_montgomery(const PrimeField *field, uint32_t a);
