/* The host's side of cl/carry.cl: the tables and kernel arguments that depend on the exponent. */
#pragma once

#include "engine/numbers.h"
#include "math/words.h"

#define MAX_RUNS 8

typedef struct {
    double forward, inverse;
} Weight;

/* Steps and Addend mirror the structs in cl/carry.cl, which describes them. */
typedef struct {
    uint32_t run_fraction[MAX_RUNS];
    uint64_t run_width, word_width;
    uint32_t exponent, value_limit;
    uint64_t padding;
    union {
        uint32_t wrap_limit[MAX_RUNS][4];
        Weight weight[MAX_RUNS][4];
    };
} Steps;

typedef struct {
    uint32_t word, remainder;
    int32_t factor;
} Addend;

/* How an engine's kernels share out and store the runs of words. */
typedef struct {
    uint32_t runs;         /* Per work-item, at most MAX_RUNS. */
    uint32_t tiles;        /* Consecutive runs go to consecutive tiles. */
    uint32_t fine_weights; /* Entries in the first of the two tables of weights. */
    uint32_t wraps;        /* For folded weights, WRAPS in the kernels. */
} RunLayout;

/* The layout for residues modulo 2^p - 1 in `length` words. Where that would leave words too small
 * to absorb a carry, its exponent is a multiple of p, whose modulus 2^p - 1 divides. */
WordLayout weights_choose_layout(uint32_t p, uint32_t length);

/* The words that a carry ripples through. */
unsigned weights_ripple(WordLayout layout);

Steps weights_steps(const Numbers *numbers, WordLayout layout, RunLayout runs);
size_t weights_steps_bytes(NumberType type);

/* For doubles alone: the fine table, then the coarse one, as Weight. `gain` is the factor, 1 but
 * for rounding, by which the transforms and the product together are too large. */
GArray *weights_stepped_table(WordLayout layout, RunLayout runs, long double gain);

/* The table of cl/numbers/weights_folded.cl. `gain` is the real lane's, and includes the
 * transforms' size. `folded` has, as uint32_t, the phases that the twiddles add to each work-item's
 * words. */
GArray *weights_folded_table(const Numbers *numbers, WordLayout layout, RunLayout runs,
                             long double gain, const GArray *folded);

/* What a column tile's share of that takes in local memory. */
uint32_t weights_tile_bytes(NumberType type, uint32_t runs, uint32_t wraps);

/* factor * 2^bit */
Addend weights_addend(WordLayout layout, int factor, uint32_t bit);
