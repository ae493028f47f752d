#include "engine/fused_shape.h"

#include "engine/weights.h"

double butterfly_flops(unsigned radix)
{
    static const uint8_t flops[MAX_RADIX + 1] = {0,  0,  4,   12, 16,  32,  36,  60, 52,
                                                 94, 84, 140, 96, 192, 148, 156, 144};
    return flops[radix];
}

uint32_t pass_blocks(const Pass *pass, unsigned s)
{
    uint32_t blocks = 1;
    for (unsigned i = 0; i < s; i++)
        blocks *= pass->radices[i];
    return blocks;
}

uint32_t pass_length(const Pass *pass)
{
    return pass_blocks(pass, pass->stages);
}

uint32_t pass_slots(const Pass *pass)
{
    return pass_blocks(pass, pass->stages - 1);
}

unsigned pass_core(const Pass *pass)
{
    return pass->kind == PASS_ROWS ? pass->stages - 1 : 0;
}

unsigned pass_edge(const Pass *pass)
{
    return pass->stages - 1 - pass_core(pass);
}

bool pass_folds_weights(const Pass *pass)
{
    return pass->kind == PASS_COLUMNS && pass->numbers.primes;
}

/* The product has a factor for each stage and one for the tile, all in [1, 2). */
unsigned pass_wraps(const Pass *columns)
{
    return columns->stages + 1;
}

bool pass_has_seed(const Pass *pass, unsigned s, unsigned power)
{
    return !pass->sparse || s != pass->stages - 1 || power < 4 || power % 4 == 0;
}

unsigned pass_seeds(const Pass *pass, unsigned s)
{
    unsigned seeds = 0;
    for (unsigned power = 1; power < pass->radices[s]; power++)
        seeds += pass_has_seed(pass, s, power);
    return seeds;
}

uint32_t pass_twiddle_sets(const Pass *pass, unsigned s)
{
    const bool is_paired = pass->kind == PASS_COLUMNS && s == pass->stages - 1;
    return is_paired ? pass_blocks(pass, s) / 2 + 1 : pass_blocks(pass, s);
}

uint32_t pass_tiles_together(const Pass *pass)
{
    return pass->doubled ? 2 : 1;
}

/* Two rows are their own partners, which makes one tile more. */
uint32_t pass_tiles(const Pass *pass, uint32_t points)
{
    return points / pass_length(pass) / 2 + (pass->kind == PASS_ROWS);
}

uint32_t pass_groups(const Pass *pass, uint32_t points)
{
    return pass->kind == PASS_ROWS ? pass_tiles(pass, points) * numbers_lanes(pass->numbers)
                                   : pass_tiles(pass, points) / pass_tiles_together(pass);
}

unsigned pass_job_width(const Pass *pass, unsigned s)
{
    return s == pass_core(pass) || pass->paired >> s & 1 ? 2 : 1;
}

static uint32_t divide_up(uint32_t a, uint32_t b)
{
    return (a + b - 1) / b;
}

StageJobs pass_stage_jobs(const Pass *pass, unsigned s)
{
    const uint32_t teams = s == 0 ? 1 : pass->teams, tiles = pass_tiles_together(pass);
    const uint32_t jobs =
        pass_length(pass) / pass->radices[s] * (2 / pass_job_width(pass, s)) / teams;
    const uint32_t warp = MAX(pass->warp, WARP);
    return (StageJobs){divide_up(jobs, pass->threads / tiles / teams),
                       tiles * teams * divide_up(jobs, MIN(pass->threads, warp)) * (warp / WARP),
                       s < pass->stages - 1 && teams == 1 ? 2 : 0};
}

uint32_t pass_job_points(const Pass *pass)
{
    uint32_t points = 0;
    for (unsigned s = 0; s < pass->stages; s++)
        points = MAX(points, pass->radices[s] * pass_job_width(pass, s) *
                                 (pass->halvings ? pass_stage_jobs(pass, s).rounds : 1));
    return points;
}

uint32_t pass_most_rounds(const Pass *pass)
{
    uint32_t rounds = 0;
    for (unsigned s = 0; s < pass->stages; s++)
        rounds = MAX(rounds, pass_stage_jobs(pass, s).rounds);
    return rounds;
}

bool pass_has_idle_items(const Pass *pass)
{
    const uint32_t points = 2 * pass_length(pass) * pass_tiles_together(pass);
    for (unsigned s = 0; s < pass->stages; s++)
        if (points % (pass->threads * pass->radices[s] * pass_job_width(pass, s)))
            return true;
    return false;
}

uint32_t pass_carry_rounds(const Pass *columns)
{
    return pass_stage_jobs(columns, 0).rounds;
}

uint32_t pass_held_runs(const Pass *columns)
{
    return pass_carry_rounds(columns) * columns->radices[0];
}

bool pass_pairs_rounds(const Pass *columns)
{
    return pass_carry_rounds(columns) % 2 == 0;
}

/* The places between gaps: a butterfly of the last stage, or if they are small, as many as fill the
 * banks. */
static uint32_t pass_gap(const Pass *pass)
{
    const unsigned last = pass->radices[pass->stages - 1];
    const uint32_t wanted = pass->halvings ? 4U << pass->halvings : last;
    /* All butterflies of a stage must have their gaps between the same inputs. */
    for (uint32_t s = pass->stages, span = 1; s-- > 0; span *= pass->radices[s])
        if (span % wanted && wanted % span)
            return last;
    return MAX(wanted, last);
}

/* An odd radix spreads over the banks by itself. */
static uint32_t pass_padding(const Pass *pass)
{
    return pass->padded && pass->radices[pass->stages - 1] % 2 == 0;
}

/* Neighbouring work-items take the same place in the two lines, so those are half the banks apart.
 */
uint32_t pass_plane(const Pass *pass)
{
    const uint32_t line =
        pass_length(pass) + pass_padding(pass) * pass_length(pass) / pass_gap(pass);
    return pass->padded && !pass->halvings ? (line + 3) / 8 * 8 + 4 : line;
}

static uint32_t pass_point_bytes(const Pass *pass)
{
    return 2 * pass_plane(pass) * pass_tiles_together(pass) * numbers_point_bytes(pass->numbers) >>
           pass->halvings;
}

static uint32_t pass_twiddle_bytes(const Pass *pass)
{
    if (pass_folds_weights(pass))
        return pass_tiles_together(pass) *
               weights_tile_bytes(pass->numbers, pass->radices[0], pass_wraps(pass));
    uint32_t twiddles = 1; /* An array cannot be empty. */
    for (unsigned s = 0; s < pass->stages; s++)
        twiddles +=
            pass_seeds(pass, s) * ((pass->kind == PASS_ROWS) +
                                   (s > 0 && s < pass->cached ? pass_twiddle_sets(pass, s) : 0));
    return twiddles * numbers_point_bytes(pass->numbers);
}

uint32_t pass_local_bytes(const Pass *pass)
{
    return pass_point_bytes(pass) + pass_twiddle_bytes(pass);
}

/* The resident kernel keeps the twiddles of both passes. */
uint32_t shape_local_bytes(const FusedShape *shape)
{
    const Pass *columns = &shape->columns, *rows = &shape->rows;
    if (shape->form != FORM_RESIDENT)
        return MAX(pass_local_bytes(columns), pass_local_bytes(rows));
    return MAX(pass_point_bytes(columns), pass_point_bytes(rows)) + pass_twiddle_bytes(columns) +
           pass_twiddle_bytes(rows);
}

uint32_t shape_points(const FusedShape *shape)
{
    uint32_t points = pass_length(&shape->columns) * pass_length(&shape->rows);
    for (unsigned i = 0; i < shape->n_middles; i++)
        points *= shape->middles[i];
    return points;
}

bool shape_is_tagged(const FusedShape *shape)
{
    return shape->form == FORM_STREAM || shape->form == FORM_RESIDENT;
}

/* The outputs of a butterfly of the columns' last stage must be whole blocks apart. */
uint32_t pass_block_rows(const Pass *columns)
{
    return columns->numbers.primes && pass_slots(columns) % 4 == 0 ? 4 : 2;
}

uint32_t shape_column_tiles(const FusedShape *shape)
{
    return shape_points(shape) / pass_length(&shape->columns) / 2;
}

uint32_t shape_groups(const FusedShape *shape, PassKind kind)
{
    return pass_groups(kind == PASS_COLUMNS ? &shape->columns : &shape->rows, shape_points(shape));
}

static void append_options(GString *options, const char *name, const Pass *pass)
{
    uint64_t radices = 0;
    for (unsigned s = 0; s < MAX_STAGES; s++)
        radices |= (uint64_t)(s < pass->stages ? pass->radices[s] : 1) << 8 * s;
    const struct {
        const char *key;
        uint32_t value;
    } numbers[] = {
        {"STAGES", pass->stages},
        {"TOGETHER", pass_tiles_together(pass)},
        {"TEAMS", pass->teams},
        {"CACHED", pass->cached},
        {"SPARSE", pass->sparse},
        {"PARTS", 1U << pass->halvings},
        {"ROUNDS", pass_most_rounds(pass)},
        {"GAP", pass_gap(pass)},
        {"PADDING", pass_padding(pass)},
        {"PLANE", pass_plane(pass)},
        {"LENGTH", pass_length(pass)},
        {"TWIDDLES", pass_twiddle_bytes(pass) / numbers_point_bytes(pass->numbers)},
        {"PAIRED", pass->paired},
    };
    g_string_append_printf(options, " -D%s_RADICES=%#" G_GINT64_MODIFIER "xUL", name, radices);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        g_string_append_printf(options, " -D%s_%s=%u", name, numbers[i].key, numbers[i].value);
}

char *shape_options(const FusedShape *shape)
{
    GString *options = g_string_new(NULL);
    append_options(options, "COLUMNS", &shape->columns);
    append_options(options, "ROWS", &shape->rows);
    g_string_append_printf(options, " -DBLOCK_ROWS=%u -DHALVED=%d -DTAGGED=%d -DEARLY_GROUPS=%u",
                           pass_block_rows(&shape->columns), shape->halved, shape_is_tagged(shape),
                           shape->early_groups);
    return g_string_free(options, false);
}

static void append_description(GString *text, const Pass *pass)
{
    for (unsigned s = 0; s < pass->stages; s++)
        g_string_append_printf(text, s ? ".%u" : "%u", pass->radices[s]);
    g_string_append_printf(text, "/%s%u", pass->doubled ? "2x" : "",
                           pass->threads / pass_tiles_together(pass));
    if (pass->halvings)
        g_string_append(text, pass->halvings == 1 ? " halves" : " quarters");
}

char *shape_describe(const FusedShape *shape)
{
    static const char *const forms[] = {"split", "waiting", "stream", "resident"};
    GString *text = g_string_new(NULL);
    append_description(text, &shape->columns);
    for (unsigned i = 0; i < shape->n_middles; i++)
        g_string_append_printf(text, " x %u", shape->middles[i]);
    g_string_append(text, " x ");
    append_description(text, &shape->rows);
    g_string_append_printf(text, " %s", forms[shape->form]);
    return g_string_free(text, false);
}
