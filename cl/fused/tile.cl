/* Where a tile is between its stages.
 *
 * Local memory holds one lane of it at a time. Where even that is too much, the tile stays in the
 * work-items' registers, and only crosses local memory from one stage to the next, in PARTS parts:
 * the halves or quarters of all points, one after another. Only doubles alone are ever cut so. */
#define PARTS(pass) OF(pass, PARTS)

/* Mirrors src/engine/fused_shape.h. */
#define MAX_HELD_POINTS 32

/* The words of a work-item's points, by round, line and input. Were a point's words side by side,
 * compilers would move them together and leave them in memory. */
typedef struct {
    uint words[4][MAX_HELD_POINTS];
} Held;

typedef struct {
    Lane lane;
    local Cell *points;
    local Point *twiddles;                /* A row's factors, then stages 1 to CACHED - 1. */
    global const Point *restrict roots;   /* By lane, direction, stage, seed and block. */
    global const Point *restrict factors; /* Rows only: this row's share, by stage and seed. */
    Held *held;
} Tile;

/* One butterfly of a line, and the round in which the work-item takes it. */
typedef struct {
    uint line, number, round;
} Butterfly;

/* A gap after so many places keeps the work-items of the last stage in different memory banks. */
#define GAP(pass) OF(pass, GAP)

INLINE uint padded(int pass, uint position)
{
    return position + position / GAP(pass) * OF(pass, PADDING);
}

/* Where a butterfly's first input is, if a place has `size` units. Its input i is input_step places
 * on. */
INLINE uint first_place(int pass, int s, uint number, uint size)
{
    const uint block = number / span(pass, s), length = span(pass, s) * RADIX(pass, s);
    return (length % GAP(pass) ? size * padded(pass, block * length)
                               : size * block * padded(pass, length)) +
           size * padded(pass, number % span(pass, s));
}

#define input_step(pass, s, i) padded(pass, (i)*span(pass, s))

/* A place has both lines of a narrow lane or of a part. In a wide lane it is one point, and the
 * lines are PLANE places apart. */
#define TILE_CELLS(pass) (REAL_BITS / 16 * OF(pass, PLANE) / PARTS(pass))

INLINE local Cell *input(Tile tile, int pass, int s, Butterfly which, int i)
{
    local Cell *first = tile.points +
                        which.line * (is_narrow(tile.lane) ? 1 : 2 * OF(pass, PLANE)) +
                        first_place(pass, s, which.number, 2);
    return first + 2 * input_step(pass, s, i);
}

INLINE uint *held_word(Tile tile, int pass, int s, Butterfly which, int i, int word)
{
    const uint turn = s == CORE(pass) ? 2 * which.round + which.line : which.round;
    return tile.held->words[word] + turn * RADIX(pass, s) + i;
}

/* These two move the points of a butterfly. */
INLINE void read_inputs(Point *u, Tile tile, int pass, int s, Butterfly which)
{
    UNROLLED (i, RADIX(pass, s), MAX_RADIX) {
        uint w[4];
        UNROLLED (k, PARTS(pass) > 1 ? 4 : 0, 4)
            w[k] = *held_word(tile, pass, s, which, i, k);
        u[i] = PARTS(pass) > 1 ? from_cells(as_ulong2((uint4)(w[0], w[1], w[2], w[3])))
                               : GET_POINT(local, tile.lane, input(tile, pass, s, which, i));
    }
}

INLINE void write_outputs(const Point *u, Tile tile, int pass, int s, Butterfly which)
{
    UNROLLED (i, RADIX(pass, s), MAX_RADIX) {
        const uint4 bits = as_uint4(to_cells(u[i]));
        const uint w[] = {bits.x, bits.y, bits.z, bits.w};
        UNROLLED (k, PARTS(pass) > 1 ? 4 : 0, 4)
            *held_word(tile, pass, s, which, i, k) = w[k];
        if (PARTS(pass) == 1)
            SET_POINT(local, tile.lane, input(tile, pass, s, which, i), u[i]);
    }
}

/* The same for both lines, given line 0. */
INLINE void read_both(Point *a, Point *b, Tile tile, int pass, int s, Butterfly which)
{
    if (!is_narrow(tile.lane)) {
        read_inputs(a, tile, pass, s, which);
        read_inputs(b, tile, pass, s, (Butterfly){1, which.number, which.round});
        return;
    }
    UNROLLED (i, RADIX(pass, s), MAX_RADIX) {
        const ulong2 both = *(local const ulong2 *)input(tile, pass, s, which, i);
        a[i] = from_cell(both.x), b[i] = from_cell(both.y);
    }
}

INLINE void write_both(const Point *a, const Point *b, Tile tile, int pass, int s, Butterfly which)
{
    if (!is_narrow(tile.lane)) {
        write_outputs(a, tile, pass, s, which);
        write_outputs(b, tile, pass, s, (Butterfly){1, which.number, which.round});
        return;
    }
    UNROLLED (i, RADIX(pass, s), MAX_RADIX)
        *(local ulong2 *)input(tile, pass, s, which, i) = (ulong2)(to_cell(a[i]), to_cell(b[i]));
}

/* Copies 1, 2 or 4 words in one access. */
INLINE void move_words(local uint *place, uint *words, int count, bool writes)
{
    if (writes && count == 1)
        *place = words[0];
    else if (writes && count == 2)
        *(local uint2 *)place = (uint2)(words[0], words[1]);
    else if (writes)
        *(local uint4 *)place = (uint4)(words[0], words[1], words[2], words[3]);
    if (writes)
        return;
    const uint4 v = count == 1   ? (uint4)*place
                    : count == 2 ? (*(local uint2 *)place).xyxy
                                 : *(local uint4 *)place;
    words[0] = v.x, words[1] = v.y, words[2] = v.z, words[3] = v.w;
}

/* Word k of a part of input i of a job, which for the core runs on into the second line. */
INLINE uint *part_word(Tile tile, int pass, int s, uint round, int i, int part, int k)
{
    const int size = 4 / PARTS(pass);
    return held_word(tile, pass, s, (Butterfly){k / size, 0, round}, i, part * size + k % size);
}

/* Copies a part of all that the work-item holds for stage s to local memory, or back. */
INLINE void move_part(Tile tile, int pass, int s, int part, bool writes)
{
    const int size = 4 / PARTS(pass), width = job_width(tile.lane, pass, s);
    /* Old values would keep their registers in a work-item that sits a round out. */
    UNROLLED (i, writes ? 0 : MAX_HELD_POINTS, MAX_HELD_POINTS)
        UNROLLED (k, size, 2)
            tile.held->words[part * size + k][i] = 0;
    EACH_JOB (job, tile.lane, pass, s) {
        const uint line = width == 2 ? 0 : job % 2, slot = width == 2 ? job : job / 2;
        const uint number = pass == COLUMNS && s == LAST(pass) ? slot_block(slot) : slot;
        local uint *first =
            (local uint *)tile.points + (2 * first_place(pass, s, number, 1) + line) * size;
        UNROLLED (i, RADIX(pass, s), MAX_RADIX) {
            uint words[4];
            UNROLLED (k, writes ? width * size : 0, 4)
                words[k] = *part_word(tile, pass, s, round, i, part, k);
            move_words(first + 2 * size * input_step(pass, s, i), words, width * size, writes);
            UNROLLED (k, writes ? 0 : width * size, 4)
                *part_word(tile, pass, s, round, i, part, k) = words[k];
        }
    }
}

/* Separates stage s from stage s + 1, in either order. */
INLINE void stage_sync(int pass, int s)
{
    if (TEAMS(pass, s) > 1)
        warp_sync();
    else if (pass == ROWS && s == 0) /* Its second reader is done before a row is rewritten. */
        group_sync_all();
    else
        group_sync();
}

/* A work-item writes only the places that it read last, so the first part needs no barrier before
 * it. */
INLINE void pass_part_on(Tile tile, int pass, int s, bool back, int part)
{
    if (part >= PARTS(pass))
        return;
    if (part > 0)
        stage_sync(pass, s);
    move_part(tile, pass, s + back, part, true);
    stage_sync(pass, s);
    move_part(tile, pass, s + !back, part, false);
}

/* From stage s to stage s + 1, or back. A loop over the parts would be unrolled too late. */
INLINE void change_stage(Tile tile, int pass, int s, bool back)
{
    if (!HELD_ROUNDS || PARTS(pass) == 1) {
        stage_sync(pass, s);
        return;
    }
    pass_part_on(tile, pass, s, back, 0);
    pass_part_on(tile, pass, s, back, 1);
    pass_part_on(tile, pass, s, back, 2);
    pass_part_on(tile, pass, s, back, 3);
}
