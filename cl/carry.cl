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
    uint run_fraction[MAX_RUNS]; /* From a work-item's first word to its run i, with the offset. */
    ulong run_width;             /* The fraction of a run's width, in 64 bits. */
    ulong word_width;            /* With 32 bits of fraction. */
    uint exponent;
    uint value_limit; /* Below this peak, carries fit their type and values keep a fraction. */
    ulong padding;
    /* From a work-item's first word to word j of its run i. */
#if PRIMES
    uint wrap_limit[MAX_RUNS][4]; /* The phase wraps if the first's fraction is below this. */
#else
    Weight weight[MAX_RUNS][4];
#endif
} Steps;

/* A term of factor * 2^bit, where bit * WORDS = word * exponent + remainder. */
typedef struct {
    uint word, remainder;
    int factor;
} Addend;

typedef struct {
    uint run, fraction; /* Of its first run. */
    uint tile, row;     /* Where that is stored. */
    OwnerWeight weight;
} Owner;

typedef struct {
    int digit[RUNS][4];
    Carry carry[RUNS];    /* Going out, or coming in, or what is left of that for word RIPPLE. */
    Value value[RUNS][4]; /* The words as they left the transform. */
} Runs;

/* The same words as points, two to a run. */
typedef struct {
    Point at[2][LANES][RUNS];
} Lines;

/* The work-item whose first run is coarse * FINE_WEIGHTS + fine, yet without its weight. Where
 * there are several tiles, FINE_WEIGHTS is their number. */
INLINE Owner find_owner(uint coarse, uint fine, const Steps *steps)
{
    const uint run = coarse * FINE_WEIGHTS + fine;
    return (Owner){run, run * steps->run_width >> 32, TILES > 1 ? fine : 0,
                   TILES > 1 ? coarse : run};
}

INLINE uint first_slot(Owner owner)
{
    return owner.tile * HEIGHT + owner.row;
}

/* Where the carry goes that leaves run i. */
INLINE global Carry *carry_slot(global Carry *carries, Owner owner, int i)
{
    const uint first = owner.tile < TILES - 1 ? first_slot(owner) + HEIGHT : owner.row + 1;
    const bool is_last = i == RUNS - 1 && owner.run == OWNERS - 1;
    return is_last ? carries : carries + first + i * (HEIGHT / RUNS);
}

INLINE uint folded_carry(Carry carry)
{
    return (uint)carry + (sizeof carry > 4 ? 3 * (uint)((long)carry >> 32) : 0);
}

/* In the ledger, digits and carries count as odd multiples that depend on whose runs they join. */
INLINE uint carry_checksum(const Runs *runs, Owner owner, bool outgoing)
{
    uint sum = 0;
    UNROLLED (i, RUNS, RUNS)
        sum += folded_carry(runs->carry[i]);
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

/* Where the words of a run lie. */
typedef struct {
    uint bits[4];
} Places;

INLINE Places find_places(Owner owner, const Steps *steps, int i)
{
    Places places;
    uint fraction = owner.fraction + steps->run_fraction[i];
    /* Found again for each use, the places take no registers in between. */
    if (KEEPS_ORDER)
        settle(fraction);
    UNROLLED (j, 4, 4) {
        const ulong end = fraction + steps->word_width;
        places.bits[j] = end >> 32;
        fraction = end;
    }
    return places;
}

INLINE WordWeight word_weight(Owner owner, const Steps *steps, int i, int j, bool inverse)
{
#if PRIMES
    const uint first = owner.fraction + steps->run_fraction[0];
    /* The directions differ by less than a step between fractions, 2^32 / WORDS. Were they the
     * same, the compiler would store each outcome, which costs more than finding it again. */
    return folded_weight(owner.weight, 4 * i + j, first + inverse < steps->wrap_limit[i][j],
                         inverse);
#else
    return stepped_weight(owner.weight, steps->weight[i][j], inverse);
#endif
}

/* The same addend one squaring later, when its bit has doubled modulo the exponent. */
INLINE Addend next_addend(Addend addend, uint exponent)
{
    const bool over = addend.remainder >= exponent - addend.remainder;
    const uint word = 2 * addend.word + over;
    return (Addend){word < WORDS ? word : word - WORDS,
                    2 * addend.remainder - (over ? exponent : 0), addend.factor};
}

/* Leaves the carries that go out. The result is for monitor_peaks. */
INLINE Peaks round_runs(Runs *runs, const Lines *lines, Owner owner, const Steps *steps)
{
    Peaks peaks = {0, 0};
    UNROLLED (i, RUNS, RUNS) {
        const Places places = find_places(owner, steps, i);
        Carry carry = 0;
        keep_order();
        UNROLLED (j, 4, 4) {
            const Word x = get_word(&lines->at[j / 2][0][i], RUNS, j % 2);
            runs->value[i][j] = unweigh(x, word_weight(owner, steps, i, j, true), &peaks);
            carry = split_value(runs->value[i][j], carry, places.bits[j], &runs->digit[i][j]);
        }
        runs->carry[i] = carry;
        settle(runs->carry[i]);
        settle(peaks.roundoff);
        settle(peaks.value);
    }
    return peaks;
}

/* Words with wide carries may fill their digits, so there the sum is carried through its run. */
#define ADDEND_CARRIES (sizeof(Carry) > 4)

#define owns_addend(owner, addend) ((addend).word / 4 % OWNERS == (owner).run)

INLINE void add_to_runs(Runs *runs, Owner owner, const Steps *steps, Addend addend)
{
    if (!owns_addend(owner, addend))
        return;
    const Carry amount = addend.factor * ((Carry)1 << addend.remainder / WORDS);
    UNROLLED (i, RUNS, RUNS) {
        const uint first = 4 * (owner.run + i * OWNERS);
        if (!ADDEND_CARRIES) {
            UNROLLED (j, 4, 4)
                runs->digit[i][j] += addend.word == first + j ? amount : 0;
        } else if (addend.word / 4 == first / 4) {
            Carry carry = 0;
            UNROLLED (j, 4, 4)
                carry = split_digit(carry + runs->digit[i][j] + (addend.word % 4 == j ? amount : 0),
                                    find_places(owner, steps, i).bits[j], &runs->digit[i][j]);
            runs->carry[i] += carry;
        }
    }
}

/* After RIPPLE words, what is left of a carry that came in is small beside a digit. */
INLINE void absorb_carries(Runs *runs, Owner owner, const Steps *steps)
{
    UNROLLED (i, RUNS, RUNS)
        UNROLLED (j, RIPPLE, 3)
            runs->carry[i] = split_digit(runs->digit[i][j] + runs->carry[i],
                                         find_places(owner, steps, i).bits[j], &runs->digit[i][j]);
}

/* Makes a point of the first two words of each run, or for line 1 the last two. */
INLINE void weigh_runs(const Runs *runs, Lines *lines, int line, Owner owner, const Steps *steps)
{
    UNROLLED (i, RUNS, RUNS) {
        Word x[2];
        keep_order();
        UNROLLED (k, 2, 2) {
            const int j = 2 * line + k;
            x[k] = weigh(runs->digit[i][j], j == RIPPLE, runs->carry[i],
                         word_weight(owner, steps, i, j, false));
        }
        set_words(&lines->at[line][0][i], RUNS, x[0], x[1]);
    }
}

INLINE void load_runs(Runs *runs, global const int4 *digits, global const Carry *carries,
                      Owner owner, Monitor *monitor)
{
    UNROLLED (i, RUNS, RUNS) {
        const uint slot = first_slot(owner) + i * (HEIGHT / RUNS);
        const int4 run = digits[slot];
        int *digit = runs->digit[i];
        digit[0] = run.x, digit[1] = run.y, digit[2] = run.z, digit[3] = run.w;
        runs->carry[i] = carries[slot];
    }
    ledger_take(monitor, digit_checksum(runs, owner) + carry_checksum(runs, owner, false));
}

INLINE void store_runs(const Runs *runs, global int4 *digits, global Carry *carries, Owner owner)
{
    UNROLLED (i, RUNS, RUNS) {
        const int *digit = runs->digit[i];
        digits[first_slot(owner) + i * (HEIGHT / RUNS)] =
            (int4)(digit[0], digit[1], digit[2], digit[3]);
        *carry_slot(carries, owner, i) = runs->carry[i];
    }
}

#define stored_checksum(runs, owner)                                                               \
    (digit_checksum(runs, owner) + carry_checksum(runs, owner, true))

/* Rounds, adds and stores. The digits are stored before any branch, or compilers would put off
 * computing them until after it, and spill what they come from. */
INLINE void round_to_register(Runs *runs, const Lines *lines, global int4 *digits,
                              global Carry *carries, Owner owner, const Steps *steps, Addend addend,
                              Monitor *monitor)
{
    const Peaks peaks = round_runs(runs, lines, owner, steps);
    store_runs(runs, digits, carries, owner);
    monitor_peaks(monitor, peaks, steps->value_limit);
    if (owns_addend(owner, addend)) {
        add_to_runs(runs, owner, steps, addend);
        store_runs(runs, digits, carries, owner);
    }
    ledger_add(monitor, stored_checksum(runs, owner));
}
