#include "math/proof_layout.h"

#include <nettle/sha3.h>
#include <nettle/version.h>
#include <string.h>

uint32_t proof_span(uint32_t squarings, unsigned levels)
{
    return ((squarings - 1) >> levels) + 1;
}

/* Rounding up adds less than one a level, so a span above the power keeps the points in order. */
unsigned proof_limit_power(uint32_t p, unsigned wanted, uint32_t iteration)
{
    unsigned power = wanted;
    while (power && proof_span(p, power) <= MAX(power, iteration))
        power--;
    return power;
}

uint32_t proof_point(uint32_t p, unsigned power, uint32_t index)
{
    uint32_t point = 0;
    for (unsigned level = 1; level <= power; level++)
        if (index >> (power - level) & 1)
            point += proof_span(p, level);
    return point;
}

uint32_t proof_next_point(uint32_t p, unsigned power, uint32_t iteration)
{
    uint32_t before = 0; /* The last index whose point is short of it. */
    for (uint32_t bit = 1U << power >> 1; bit; bit /= 2)
        if (proof_point(p, power, before | bit) < iteration)
            before |= bit;
    return before + 1 < 1U << power ? proof_point(p, power, before + 1) : UINT32_MAX;
}

ProofHash proof_hash(const ProofHash *before, mpz_srcptr residue, uint32_t p)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    if (before)
        g_byte_array_append(bytes, before->bytes, sizeof before->bytes);
    mersenne_export(bytes, residue, p);
    ProofHash hash;
    struct sha3_256_ctx context;
    sha3_256_init(&context);
    sha3_256_update(&context, bytes->len, bytes->data);
#if NETTLE_VERSION_MAJOR >= 4
    sha3_256_digest(&context, hash.bytes);
#else
    sha3_256_digest(&context, sizeof hash.bytes, hash.bytes);
#endif
    return hash;
}

uint64_t proof_challenge(const ProofHash *hash)
{
    uint64_t challenge;
    memcpy(&challenge, hash->bytes, sizeof challenge);
    return challenge;
}
