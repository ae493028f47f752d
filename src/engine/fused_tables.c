/* All stages of all passes follow one rule. A block that has been split D ways so far and stands
 * for the frequencies f modulo D has, for a stage of radix R, the twiddles exp(2 pi i f m / D R),
 * m < R; output k of its butterflies goes to the block for f + D k. */
#include "engine/fused_tables.h"

#include "math/roots.h"

#include <math.h>

static void append_root(GArray *table, Complex root)
{
    g_array_append_val(table, root);
}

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
    return (row / 2 * shape_column_tiles(shape) + column / 2) * 4 + row % 2 * 2;
}

static uint32_t twiddle_frequency(const Pass *pass, unsigned s, uint32_t set)
{
    return pass->kind == PASS_COLUMNS && s == pass->stages - 1 ? set_frequency(pass, set)
                                                               : frequency(pass->radices, s, set);
}

GArray *tables_pass_roots(const Pass *pass)
{
    GArray *table = g_array_new(false, false, sizeof(Complex));
    for (unsigned s = 0; s < pass->stages; s++)
        for (uint64_t power = 1; power < pass->radices[s]; power++)
            if (pass_has_seed(pass, s, (unsigned)power))
                for (uint32_t set = 0; set < pass_twiddle_sets(pass, s); set++)
                    append_root(table, root_of_unity(twiddle_frequency(pass, s, set) * power,
                                                     pass_blocks(pass, s + 1)));
    return table;
}

GArray *tables_middle_roots(const FusedShape *shape, unsigned middle)
{
    const uint64_t height = pass_length(&shape->columns), radix = shape->middles[middle];
    const uint32_t blocks = middle ? shape->middles[0] : 1;
    GArray *table = g_array_new(false, false, sizeof(Complex));
    for (uint32_t row = 0; row < height; row++)
        for (uint32_t block = 0; block < blocks; block++)
            for (uint64_t power = 0; power < radix; power++)
                append_root(table, root_of_unity(block_frequency(shape, middle, row, block) * power,
                                                 height * blocks * radix));
    return table;
}

static void append_factors(GArray *factors, const Pass *rows, uint64_t f, uint64_t n_rows,
                           double scale)
{
    for (unsigned s = 0; s < rows->stages; s++) {
        const uint64_t turn = n_rows * pass_blocks(rows, s + 1);
        for (unsigned power = 1; power < rows->radices[s]; power++)
            if (pass_has_seed(rows, s, power))
                append_root(factors, s ? root_minus_one(f * power, turn)
                                       : root_times(f * power, turn, scale));
    }
}

/* The rows from the first two slots are not stored with their partners. Their frequencies are the
 * multiples of half the slots, and they go to the tiles that those rows leave empty, and to one
 * more. */
void tables_rows(const FusedShape *shape, double scale, GArray **starts, GArray **factors)
{
    const uint32_t width = pass_length(&shape->rows), n_rows = shape_points(shape) / width;
    const uint32_t height = pass_length(&shape->columns), pieces = n_rows / height;
    const uint32_t slots = pass_slots(&shape->columns);
    g_autofree uint32_t *start_of = g_new0(uint32_t, n_rows);
    for (uint32_t row = 0; row < height; row++)
        for (uint32_t piece = 0; row % slots < 2 && piece < pieces; piece++)
            start_of[block_frequency(shape, shape->n_middles, row, piece)] =
                matrix_index(shape, row, piece * width);

    *starts = g_array_new(false, false, sizeof(uint32_t));
    *factors = g_array_new(false, false, sizeof(Complex));
    for (uint32_t row = 0, unpaired = 0; row <= height; row += 2)
        for (uint32_t piece = 0; piece < (row < height ? pieces : 1); piece++) {
            const uint32_t f = row % slots ? block_frequency(shape, shape->n_middles, row, piece)
                                           : unpaired++ * (slots / 2);
            g_array_append_val(*starts, start_of[f]);
            g_array_append_val(*starts, start_of[(n_rows - f) % n_rows]);
            append_factors(*factors, &shape->rows, f, n_rows, scale);
        }
}

/* For each butterfly of cl/field/fp64_dft.cl, the mean over its matrix of the real part of
 * (entry as rounded) / (exact entry) - 1, times 10^18. */
static const int butterfly_bias[MAX_RADIX + 1] = {0,  0,  0,   -19, 0,   -6, -19, 13, 17,
                                                  -2, -6, -19, -19, -10, 13, -26, 11};

/* Clearing the last bit of the factor, which counts twice, and setting that of the product. */
#define TAG_BIAS (-7e-17L)

static long double pass_bias(const Pass *pass)
{
    long double bias = 0;
    for (unsigned s = 0; s < pass->stages; s++) {
        const uint32_t turn = pass_blocks(pass, s + 1);
        bias += butterfly_bias[pass->radices[s]] * 1e-18L;
        for (uint64_t f = 1; f < pass_blocks(pass, s); f++)
            for (unsigned power = 1; power < pass->radices[s]; power++) {
                const Complex root = root_of_unity(f * power, turn);
                bias += (hypotl(root.re, root.im) - 1) / turn;
            }
    }
    return bias;
}

/* The forward transform counts twice, and the inverse once. */
long double tables_gain(const FusedShape *shape)
{
    long double bias = pass_bias(&shape->columns) + pass_bias(&shape->rows);
    for (unsigned i = 0; i < shape->n_middles; i++)
        bias += butterfly_bias[shape->middles[i]] * 1e-18L;
    return 1 + 3 * bias + (shape_is_tagged(shape) ? TAG_BIAS : 0);
}
