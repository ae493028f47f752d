/* Digits and carries, for both device engines.
 *
 * Four consecutive words make a run. A run is normalised by itself and hands one carry to the next
 * run, which absorbs it without handing anything on; so no run depends on more than one other.
 * A work-item owns RUNS runs, evenly spread over the number. At rest a register holds each run's
 * digits and the carry that it has yet to absorb. Run a * TILES + tile is at tile * HEIGHT + a. */
#define ALL_RUNS (WORDS / 4)
#define OWNERS (ALL_RUNS / RUNS)
#define HEIGHT (ALL_RUNS / TILES)
#define MAX_RUNS 8

/* All that depends on the exponent. Passed by value, so that it is read as instruction operands.
 * Mirrors Steps in src/engine/weights.h.
 *
 * Word n starts at bit n * exponent / WORDS, rounded up. Kernels keep the fraction of that position
 * in 32 bits, offset so that the bits of a word are what overflows when a word's width is added. */
typedef struct {
    Weight weight[MAX_RUNS][4];  /* From a work-item's first word to word j of its run i. */
    uint run_fraction[MAX_RUNS]; /* Likewise to its run i, with the offset. */
    ulong run_width;             /* The fraction of a run's width, in 64 bits. */
    ulong word_width;            /* With 32 bits of fraction. */
    uint exponent;
    uint value_limit; /* Below this peak, carries fit 32 bits and values keep a fraction. */
    ulong padding;
} Steps;

/* A term of factor * 2^bit, where bit * WORDS = word * exponent + remainder. */
typedef struct {
    uint word, remainder;
    int factor;
} Addend;

typedef struct {
    uint run, fraction; /* Of its first run. */
    uint tile, row;     /* Where that is stored. */
    Weight weight;
} Owner;

typedef struct {
    int digit[RUNS][4];
    int carry[RUNS];
    long value[RUNS][4]; /* The words as they left the transform, or as they enter it. */
} Runs;

/* The work-item whose first run is coarse * FINE_WEIGHTS + fine. Where there are several tiles,
 * FINE_WEIGHTS is their number. */
INLINE Owner find_owner(uint coarse, uint fine, global const Weight *restrict weights,
                        const Steps *steps)
{
    const uint run = coarse * FINE_WEIGHTS + fine;
    return (Owner){run, run * steps->run_width >> 32, TILES > 1 ? fine : 0,
                   TILES > 1 ? coarse : run,
                   weight_product(weights[fine], weights[FINE_WEIGHTS + coarse])};
}

INLINE uint first_slot(Owner owner)
{
    return owner.tile * HEIGHT + owner.row;
}

/* Where the carry goes that leaves run i. */
INLINE global int *carry_slot(global int *carries, Owner owner, int i)
{
    const uint first = owner.tile < TILES - 1 ? first_slot(owner) + HEIGHT : owner.row + 1;
    const bool is_last = i == RUNS - 1 && owner.run == OWNERS - 1;
    return is_last ? carries : carries + first + i * (HEIGHT / RUNS);
}

/* In the ledger, digits and carries count as odd multiples that depend on whose runs they join. */
INLINE uint carry_checksum(const Runs *runs, Owner owner, bool outgoing)
{
    uint sum = 0;
    UNROLLED (i, RUNS, RUNS)
        sum += runs->carry[i];
    const uint receiver = !outgoing ? owner.run : owner.run < OWNERS - 1 ? owner.run + 1 : 0;
    return (2 * receiver + 1) * sum;
}

INLINE uint digit_checksum(const Runs *runs, Owner owner)
{
    uint sum = 0;
    UNROLLED (i, RUNS, RUNS)
        UNROLLED (j, 4, 4)
            sum += runs->digit[i][j];
    return (2 * owner.run + 1) * sum;
}

INLINE void word_sizes(uint *bits, Owner owner, const Steps *steps, int i)
{
    uint fraction = owner.fraction + steps->run_fraction[i];
    UNROLLED (j, 4, 4) {
        const ulong end = fraction + steps->word_width;
        bits[j] = end >> 32;
        fraction = end;
    }
}

/* Returns c, where v = *digit + c * 2^bits and the digit is centred on zero. Centred digits mostly
 * cancel in the convolution, so its sums grow as sqrt(WORDS) and each word holds more bits. */
INLINE int split_digit(long v, uint bits, int *digit)
{
    *digit = sign_extend((int)v, bits);
    return shift_down(v, bits) + ((uint)*digit >> 31);
}

/* The same addend one squaring later, when its bit has doubled modulo the exponent. */
INLINE Addend next_addend(Addend addend, uint exponent)
{
    const bool over = addend.remainder >= exponent - addend.remainder;
    const uint word = 2 * addend.word + over;
    return (Addend){word < WORDS ? word : word - WORDS,
                    2 * addend.remainder - (over ? exponent : 0), addend.factor};
}

/* Rounds run i from low[i] and high[i], and leaves the carries that go out. */
INLINE void round_runs(Runs *runs, const Point *low, const Point *high, Owner owner,
                       const Steps *steps, Monitor *monitor)
{
    Peaks peaks = {0, 0};
    UNROLLED (i, RUNS, RUNS) {
        const double x[4] = {low[i].x, low[i].y, high[i].x, high[i].y};
        uint bits[4];
        word_sizes(bits, owner, steps, i);
        int carry = 0;
        UNROLLED (j, 4, 4) {
            runs->value[i][j] = unweigh(x[j], owner.weight, steps->weight[i][j], &peaks);
            carry = split_digit(runs->value[i][j] + carry, bits[j], &runs->digit[i][j]);
        }
        runs->carry[i] = carry;
    }
    monitor_peaks(monitor, peaks, steps->value_limit);
}

INLINE void add_to_runs(Runs *runs, Owner owner, Addend addend)
{
    if (addend.word / 4 % OWNERS != owner.run)
        return;
    const int amount = addend.factor * (1 << addend.remainder / WORDS);
    UNROLLED (i, RUNS, RUNS)
        UNROLLED (j, 4, 4)
            runs->digit[i][j] += addend.word == 4 * (owner.run + i * OWNERS) + j ? amount : 0;
}

/* After RIPPLE words, what is left of a carry that came in is small beside a digit. */
INLINE void absorb_carries(Runs *runs, Owner owner, const Steps *steps)
{
    UNROLLED (i, RUNS, RUNS) {
        int *digit = runs->digit[i];
        uint bits[4];
        word_sizes(bits, owner, steps, i);
        digit[0] += runs->carry[i];
        UNROLLED (j, RIPPLE, 3)
            digit[j + 1] += split_digit(digit[j], bits[j], digit + j);
    }
}

/* Makes a point of words j and j + 1 of each run. */
INLINE void weigh_runs(Runs *runs, Point *points, int j, Owner owner, const Steps *steps)
{
    UNROLLED (i, RUNS, RUNS) {
        double x[2];
        UNROLLED (k, 2, 2) {
            runs->value[i][j + k] = runs->digit[i][j + k];
            x[k] = weigh(runs->digit[i][j + k], owner.weight, steps->weight[i][j + k]);
        }
        points[i] = (Point)(x[0], x[1]);
    }
}

INLINE void load_runs(Runs *runs, global const int4 *digits, global const int *carries, Owner owner,
                      Monitor *monitor)
{
    UNROLLED (i, RUNS, RUNS) {
        const uint slot = first_slot(owner) + i * (HEIGHT / RUNS);
        const int4 run = digits[slot];
        int *digit = runs->digit[i];
        digit[0] = run.x, digit[1] = run.y, digit[2] = run.z, digit[3] = run.w;
        runs->carry[i] = carries[slot];
    }
    monitor->ledger -= digit_checksum(runs, owner) + carry_checksum(runs, owner, false);
}

INLINE void store_runs(const Runs *runs, global int4 *digits, global int *carries, Owner owner,
                       Monitor *monitor)
{
    UNROLLED (i, RUNS, RUNS) {
        const int *digit = runs->digit[i];
        digits[first_slot(owner) + i * (HEIGHT / RUNS)] =
            (int4)(digit[0], digit[1], digit[2], digit[3]);
        *carry_slot(carries, owner, i) = runs->carry[i];
    }
    monitor->ledger += digit_checksum(runs, owner) + carry_checksum(runs, owner, true);
}
