/* Applies one function of cl/numbers to each case. Mirrors numbers_test.c. */
typedef struct {
    Pair u[MAX_RADIX], w[MAX_RADIX];
    long carry;
    int option;
    uint roundoff;
} Case;

enum { MUL, REDUCE, SCALE_BY_ROOT, HALVE, TAG, PRODUCT, DFT, REAL_DFT, CARRY, WEIGH };

static void transform_case(global Case *c, Lane lane)
{
    Point u[MAX_RADIX];
    for (int i = 0; i < MAX_RADIX; i++)
        u[i] = from_pair(c->u[i]);
    dft(lane, u, c->option);
    for (int i = 0; i < MAX_RADIX; i++)
        c->u[i] = to_pair(u[i]);
}

static void multiply_case(global Case *c, Lane lane)
{
    Point a = from_pair(c->u[0]), b = from_pair(c->u[1]);
    const Point other[] = {from_pair(c->u[2]), from_pair(c->u[3])};
    pair_product(lane, &a, &b, c->option < 8 ? 0 : other, from_pair(c->w[0]), c->option % 8);
    c->u[0] = to_pair(a), c->u[1] = to_pair(b);
}

static void carry_case(global Case *c, Weight weight)
{
    Peaks peaks = {0, 0};
    int digit;
    const Word x = {as_float(c->u[1].x), {c->u[0].x, c->u[0].y}};
    c->carry = split_value(unweigh(x, weight, &peaks), c->carry, c->option, &digit);
    c->u[0].x = digit;
    c->roundoff = peaks.roundoff;
}

/* Cases take turns between the primes. */
kernel void apply(global Case *cases, uint function)
{
    global Case *c = cases + get_global_id(0);
    const Lane lane = PRIME_LANE(get_global_id(0) % PRIMES);
    const Field f = FIELD(lane);
    const Weight weight = {1, {c->w[0].x, c->w[0].y}};
    if (function == MUL) {
        c->u[0] = prime_mul(f, c->u[0], c->w[0], c->option);
    } else if (function == REDUCE) {
        c->u[0] = prime_reduce(f, c->u[0]);
    } else if (function == SCALE_BY_ROOT) {
        c->u[0] = prime_scaled(f, c->u[0], f->sqrt_half);
    } else if (function == HALVE) {
        c->u[0] = prime_halved(f, c->u[0], c->option);
    } else if (function == TAG) {
        c->u[0] = prime_with_tag(f, c->u[0], c->option);
    } else if (function == PRODUCT) {
        multiply_case(c, lane);
    } else if (function == DFT || function == REAL_DFT) {
        transform_case(c, function == DFT ? lane : REAL_LANE);
    } else if (function == CARRY) {
        carry_case(c, weight);
    } else {
        const Word x = weigh(c->u[0].x, true, c->u[0].y, weight);
        c->u[0] = (Pair)(x.exact[0], x.exact[1]), c->u[1].x = as_int(x.real);
    }
}
