/* All stages of all passes follow one rule. A block that has been split D ways so far and stands
 * for the frequencies f modulo D has, for a stage of radix R, the twiddles exp(2 pi i f m / D R),
 * m < R; output k of its butterflies goes to the block for f + D k. */
#include "engine/fused_tables.h"

/* The frequency of the block at position `block` after these stages: its digits, reversed. */
static uint32_t frequency(const uint8_t *radices, unsigned stages, uint32_t block)
{
    uint32_t result = 0;
    while (stages-- > 0) {
        result = result * radices[stages] + block % radices[stages];
        block /= radices[stages];
    }
    return result;
}

/* The frequency whose twiddles the last column stage uses for a set. Sets are pairs of slots, and
 * the one after them is for slot 1. Mirrors slot_block in cl/fused/edges.cl. */
static uint32_t set_frequency(const Pass *columns, uint32_t set)
{
    const uint32_t slots = pass_slots(columns);
    if (set == 0 || set == slots / 2)
        return set;
    uint32_t first = slots;
    for (unsigned s = 0; set < (first + 1) / 2; s++)
        first /= columns->radices[s];
    return frequency(columns->radices, columns->stages - 1, first + set - (first + 1) / 2);
}

/* A row that is stored conjugated counts as its partner. */
static uint32_t row_frequency(const Pass *columns, uint32_t row)
{
    const uint32_t slots = pass_slots(columns), slot = row % slots;
    return set_frequency(columns, slot == 1 ? slots / 2 : slot / 2) + row / slots * slots;
}

/* The frequency of a block of a stored row, after the first `middles` middle stages. */
static uint32_t block_frequency(const FusedShape *shape, unsigned middles, uint32_t row,
                                uint32_t block)
{
    return row_frequency(&shape->columns, row) +
           pass_length(&shape->columns) * frequency(shape->middles, middles, block);
}

/* Mirrors matrix_index in cl/fused/matrix.cl, for an even column. */
static uint32_t matrix_index(const FusedShape *shape, uint32_t row, uint32_t column)
{
    const uint32_t rows = pass_block_rows(&shape->columns);
    return (row / rows * shape_column_tiles(shape) + column / 2) * 2 * rows + row % rows * 2;
}

static uint32_t twiddle_frequency(const Pass *pass, unsigned s, uint32_t set)
{
    return pass->kind == PASS_COLUMNS && s == pass->stages - 1 ? set_frequency(pass, set)
                                                               : frequency(pass->radices, s, set);
}

/* The phase of the weight that is folded into input `power` of a column stage. */
static uint32_t folded_phase(Tables tables, unsigned s, unsigned power)
{
    const Pass *columns = &tables.shape->columns;
    return word_phase(tables.layout,
                      (uint64_t)power * (tables.layout.length / pass_blocks(columns, s + 1)));
}

GArray *tables_folded_phases(Tables tables)
{
    const Pass *columns = &tables.shape->columns;
    GArray *phases = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t job = 0; job < pass_length(columns) / columns->radices[0]; job++) {
        uint32_t phase = 0;
        for (uint32_t s = columns->stages - 1, rest = job; s > 0; rest /= columns->radices[s--])
            phase += folded_phase(tables, s, rest % columns->radices[s]);
        g_array_append_val(phases, phase);
    }
    return phases;
}

static Twiddle pass_twiddle(Tables tables, const Pass *pass, unsigned s, uint64_t f, unsigned power,
                            bool inverse)
{
    const int64_t phase = pass_folds_weights(pass) && s > 0 ? folded_phase(tables, s, power) : 0;
    return (Twiddle){f * power, pass_blocks(pass, s + 1), .phase = inverse ? -phase : phase};
}

static void append_pass_roots(GArray *table, Tables tables, const Pass *pass, unsigned lane,
                              bool inverse)
{
    for (unsigned s = 0; s < pass->stages; s++)
        for (unsigned power = 1; power < pass->radices[s]; power++)
            if (pass_has_seed(pass, s, power))
                for (uint32_t set = 0; set < pass_twiddle_sets(pass, s); set++)
                    numbers_append(table, tables.numbers, lane,
                                   pass_twiddle(tables, pass, s, twiddle_frequency(pass, s, set),
                                                power, inverse));
}

GArray *tables_pass_roots(Tables tables, const Pass *pass)
{
    GArray *table = numbers_table(tables.numbers);
    for (unsigned lane = 0; lane < numbers_lanes(pass->numbers); lane++)
        for (unsigned inverse = 0; inverse <= pass_folds_weights(pass); inverse++)
            append_pass_roots(table, tables, pass, lane, inverse);
    return table;
}

GArray *tables_middle_roots(Tables tables, unsigned middle)
{
    const FusedShape *shape = tables.shape;
    const uint64_t height = pass_length(&shape->columns), radix = shape->middles[middle];
    const uint32_t blocks = middle ? shape->middles[0] : 1;
    GArray *table = numbers_table(tables.numbers);
    for (unsigned lane = 0; lane < numbers_lanes(tables.numbers->type); lane++)
        for (uint32_t block = 0; block < height * blocks; block++) {
            const uint64_t f = block_frequency(shape, middle, block / blocks, block % blocks);
            for (uint64_t power = 0; power < radix; power++)
                numbers_append(table, tables.numbers, lane,
                               (Twiddle){.k = f * power, .n = height * blocks * radix});
        }
    return table;
}

static void append_factors(GArray *factors, Tables tables, unsigned lane, uint64_t f, double scale)
{
    const Pass *rows = &tables.shape->rows;
    const uint64_t n_rows = shape_points(tables.shape) / pass_length(rows);
    for (unsigned s = 0; s < rows->stages; s++)
        for (unsigned power = 1; power < rows->radices[s]; power++)
            if (pass_has_seed(rows, s, power))
                numbers_append(factors, tables.numbers, lane,
                               (Twiddle){f * power, n_rows * pass_blocks(rows, s + 1),
                                         .scale = s ? 0 : scale, .less_one = s > 0});
}

/* The rows from the first two slots are not stored with their partners. Their frequencies are the
 * multiples of half the slots, and they go to the tiles that those rows leave empty, and to one
 * more. */
void tables_rows(Tables tables, double scale, GArray **starts, GArray **factors)
{
    const FusedShape *shape = tables.shape;
    const uint32_t width = pass_length(&shape->rows), n_rows = shape_points(shape) / width;
    const uint32_t height = pass_length(&shape->columns), pieces = n_rows / height;
    const uint32_t slots = pass_slots(&shape->columns);
    g_autofree uint32_t *start_of = g_new0(uint32_t, n_rows);
    for (uint32_t row = 0; row < height; row++)
        for (uint32_t piece = 0; row % slots < 2 && piece < pieces; piece++)
            start_of[block_frequency(shape, shape->n_middles, row, piece)] =
                matrix_index(shape, row, piece * width);

    *starts = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) frequencies = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t row = 0, unpaired = 0; row <= height; row += 2)
        for (uint32_t piece = 0; piece < (row < height ? pieces : 1); piece++) {
            const uint32_t f = row % slots ? block_frequency(shape, shape->n_middles, row, piece)
                                           : unpaired++ * (slots / 2);
            g_array_append_val(*starts, start_of[f]);
            g_array_append_val(*starts, start_of[(n_rows - f) % n_rows]);
            g_array_append_val(frequencies, f);
        }
    *factors = numbers_table(tables.numbers);
    for (unsigned lane = 0; lane < numbers_lanes(tables.numbers->type); lane++)
        for (unsigned tile = 0; tile < frequencies->len; tile++)
            append_factors(*factors, tables, lane, g_array_index(frequencies, uint32_t, tile),
                           scale);
}

/* For each butterfly of cl/numbers/real_dft.cl, the mean over its matrix of the real part of
 * (entry as rounded) / (exact entry) - 1. */
static long double butterfly_bias(NumberType type, unsigned radix)
{
    static const int doubles[MAX_RADIX + 1] = {0,  0,  0,   -19, 0,   -6, -19, 13, 17,
                                               -2, -6, -19, -19, -10, 13, -26, 11};
    static const int floats[MAX_RADIX + 1] = {0,   0,  0,   -60, 0,   27, -60, -6,  -43,
                                              -94, 27, -29, -60, -18, -6, -33, -114};
    return type.single ? floats[radix] * 1e-10L : doubles[radix] * 1e-18L;
}

/* Clearing the last bit of the factor, which counts twice, and setting that of the product. Of two
 * floats, only one has a tag. */
static long double tag_bias(NumberType type)
{
    return -7e-17L * (type.single ? 0x1p28L : 1);
}

static long double pass_bias(Tables tables, const Pass *pass, bool inverse)
{
    long double bias = 0;
    for (unsigned s = 0; s < pass->stages; s++) {
        bias += butterfly_bias(pass->numbers, pass->radices[s]);
        for (uint64_t f = 0; s > 0 && f < pass_blocks(pass, s); f++)
            for (unsigned power = 1; power < pass->radices[s]; power++)
                bias +=
                    numbers_bias(tables.numbers, pass_twiddle(tables, pass, s, f, power, inverse)) /
                    pass_blocks(pass, s + 1);
    }
    return bias;
}

static long double transform_bias(Tables tables, bool inverse)
{
    const FusedShape *shape = tables.shape;
    long double bias =
        pass_bias(tables, &shape->columns, inverse) + pass_bias(tables, &shape->rows, inverse);
    for (unsigned i = 0; i < shape->n_middles; i++)
        bias += butterfly_bias(tables.numbers->type, shape->middles[i]);
    return bias;
}

long double tables_gain(Tables tables)
{
    return 1 + 2 * transform_bias(tables, false) + transform_bias(tables, true) +
           (shape_is_tagged(tables.shape) ? tag_bias(tables.numbers->type) : 0);
}
