/* How the fused engine splits a transform. docs/architecture.md has the design.
 *
 * Its length / 2 points are a matrix. The column pass transforms down it, the middle stages (if
 * any) cut each row into shorter ones, and the row pass transforms along those. */
#pragma once

#include "engine/numbers.h"
#include "gpu/device.h"

#define MAX_STAGES 5
#define MAX_RADIX 16
#define MAX_MIDDLES 2
#define MAX_HELD_POINTS 32

/* NVIDIA's. Models count in these, whatever the device's own. */
#define WARP 32U

typedef enum { PASS_COLUMNS, PASS_ROWS } PassKind;

/* The files of cl/fused explain these. */
typedef struct {
    PassKind kind;
    unsigned stages;             /* At least 2. */
    uint8_t radices[MAX_STAGES]; /* The core's is 2 to 8; for rows, 2, 4 or 8. */
    uint32_t threads;
    uint32_t teams;     /* 1, or for rows the number of warps, which must divide the first radix. */
    uint32_t registers; /* The most that the compiler should take, or 0. */
    unsigned cached;    /* Leading stages whose twiddles are in local memory. */
    bool sparse, padded;
    bool doubled; /* A group takes two tiles. Only for columns, and not in the resident form. */
    NumberType numbers;
    uint8_t paired;   /* A bit for each stage where a narrow lane's jobs take both lines. */
    uint8_t halvings; /* A tile crosses local memory in 2^halvings parts; at most 2. */
    uint8_t warp;     /* The device's; one below WARP counts as WARP. */
} Pass;

typedef enum {
    FORM_SPLIT,   /* No group waits: the column pass is two launches. */
    FORM_WAITING, /* A column group waits for its neighbour's carries. */
    /* These run many squarings in one launch, so both passes have the same threads. */
    FORM_STREAM,   /* A group for each tile of each pass, started in order. */
    FORM_RESIDENT, /* Groups stay on the device, with one tile of each pass. */
} FusedForm;

typedef struct {
    FusedForm form;
    Pass columns, rows;
    unsigned n_middles;
    uint8_t middles[MAX_MIDDLES];
    uint32_t early_groups; /* For FORM_STREAM: the groups of a pass that may start early. */
    bool halved;           /* The matrix is two buffers. */
} FusedShape;

/* By fused_cost.h, or by fused_count.h. */
typedef enum { BY_MODEL, BY_COUNT, N_RANKINGS } Ranking;

typedef struct {
    FusedShape shape;
    double cost; /* Of one squaring. */
} RankedShape;

/* The floating-point instructions in a butterfly. */
double butterfly_flops(unsigned radix);

/* The blocks that stage s starts with. Past the last stage, that is the length of a line. */
uint32_t pass_blocks(const Pass *pass, unsigned s);
uint32_t pass_length(const Pass *pass);
uint32_t pass_slots(const Pass *pass); /* The blocks of the last stage. */
unsigned pass_core(const Pass *pass);
unsigned pass_edge(const Pass *pass);

/* Whether the twiddles hold weights, as cl/numbers/weights_folded.cl has it. */
bool pass_folds_weights(const Pass *pass);

/* For such a pass, the powers of two by which a product of weights can be too large. */
unsigned pass_wraps(const Pass *columns);

/* Whether the tables hold this power of each block's root. */
bool pass_has_seed(const Pass *pass, unsigned s, unsigned power);
unsigned pass_seeds(const Pass *pass, unsigned s);
uint32_t pass_twiddle_sets(const Pass *pass, unsigned s);

uint32_t pass_tiles_together(const Pass *pass);

/* The tiles in one lane of a matrix of so many points, and the groups that the pass takes. */
uint32_t pass_tiles(const Pass *pass, uint32_t points);
uint32_t pass_groups(const Pass *pass, uint32_t points);

/* The butterflies in a job of stage s. Mirrors job_width in cl/fused/jobs.cl. */
unsigned pass_job_width(const Pass *pass, unsigned s);

/* The most points that a work-item has in registers: those of a job, or where the tile is in
 * parts, those of all its jobs in a stage. */
uint32_t pass_job_points(const Pass *pass);

/* How a group works through a stage. */
typedef struct {
    uint32_t rounds;
    uint32_t warps;    /* Summed over the rounds. */
    uint32_t barriers; /* Of the whole group, there and back. */
} StageJobs;

StageJobs pass_stage_jobs(const Pass *pass, unsigned s);

/* The most in any stage. */
uint32_t pass_most_rounds(const Pass *pass);

/* Whether some work-items have no job in some round. */
bool pass_has_idle_items(const Pass *pass);

/* The jobs that each work-item has in the core of a column pass. */
uint32_t pass_carry_rounds(const Pass *columns);

/* The runs in all of those jobs, which with primes stay in registers. */
uint32_t pass_held_runs(const Pass *columns);

/* Whether it takes the jobs in pairs, with one wait for each. Mirrors BATCH in cl/fused/columns.cl.
 */
bool pass_pairs_rounds(const Pass *columns);

/* The rows of the matrix that are stored together. */
uint32_t pass_block_rows(const Pass *columns);

/* The distance between the two lines of a tile, in places. */
uint32_t pass_plane(const Pass *pass);
uint32_t pass_local_bytes(const Pass *pass);

uint32_t shape_points(const FusedShape *shape);

/* The local memory of its largest kernel. */
uint32_t shape_local_bytes(const FusedShape *shape);

/* Whether both passes run in one launch. */
bool shape_is_tagged(const FusedShape *shape);

uint32_t shape_column_tiles(const FusedShape *shape);
uint32_t shape_groups(const FusedShape *shape, PassKind kind);

/* The compiler options that tell cl/fused this shape. */
char *shape_options(const FusedShape *shape);

/* As in "8.16.15/256 x 16.16.8/256 waiting". */
char *shape_describe(const FusedShape *shape);
