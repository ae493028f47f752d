/* All stages of all passes follow one rule. A block that has been split D ways so far and stands
 * for the frequencies f modulo D has, for a stage of radix R, the twiddles exp(2 pi i f m / D R),
 * m < R; output k of its butterflies goes to the block for f + D k. */
#include "engine/fused_tables.h"

#include "math/roots.h"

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

/* The last column stage stores output k of block q in row k * blocks + q. */
static uint32_t row_frequency(const Pass *columns, uint32_t row)
{
    const uint32_t blocks = pass_blocks(columns, columns->stages - 1);
    return frequency(columns->radices, columns->stages - 1, row % blocks) + row / blocks * blocks;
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
    const uint32_t tiles = shape_groups(shape, PASS_COLUMNS), rows = shape->block_rows;
    return (row / rows * tiles + column / 2) * 2 * rows + row % rows * 2;
}

GArray *tables_pass_roots(const Pass *pass)
{
    GArray *table = g_array_new(false, false, sizeof(Complex));
    for (unsigned s = 0; s < pass->stages; s++)
        for (uint64_t power = 1; power < pass->radices[s]; power++)
            if (pass_has_seed(pass, s, (unsigned)power))
                for (uint32_t block = 0; block < pass_blocks(pass, s); block++)
                    append_root(table, root_of_unity(frequency(pass->radices, s, block) * power,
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

void tables_rows(const FusedShape *shape, double scale, GArray **starts, GArray **factors)
{
    const uint32_t width = pass_length(&shape->rows), n_rows = shape_points(shape) / width;
    const uint32_t blocks = n_rows / pass_length(&shape->columns);
    g_autofree uint32_t *frequencies = g_new(uint32_t, n_rows);
    g_autofree uint32_t *start_of = g_new0(uint32_t, n_rows);
    /* Rows that share cache lines come one after another, so their groups run together. */
    for (uint32_t i = 0; i < n_rows; i++) {
        const uint32_t block = i / shape->block_rows % blocks;
        const uint32_t row =
            i / shape->block_rows / blocks * shape->block_rows + i % shape->block_rows;
        frequencies[i] = block_frequency(shape, shape->n_middles, row, block);
        start_of[frequencies[i]] = matrix_index(shape, row, block * width);
    }

    *starts = g_array_new(false, false, sizeof(uint32_t));
    *factors = g_array_new(false, false, sizeof(Complex));
    for (uint32_t i = 0; i < n_rows; i++) {
        const uint32_t f = frequencies[i];
        if (f > n_rows / 2)
            continue;
        g_array_append_val(*starts, start_of[f]);
        g_array_append_val(*starts, start_of[(n_rows - f) % n_rows]);
        append_factors(*factors, &shape->rows, f, n_rows, scale);
    }
}
