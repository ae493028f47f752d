#include "peers/sightings.h"

#include "math/exponent.h"

Sightings sightings_new(void)
{
    return (Sightings){g_array_sized_new(false, false, sizeof(Sighting), 1),
                       g_ptr_array_new_with_free_func(g_free)};
}

void sightings_clear(Sightings *sightings)
{
    g_clear_pointer(&sightings->all, g_array_unref);
    g_clear_pointer(&sightings->guesses, g_ptr_array_unref);
}

Guess *sightings_add_guess(Sightings *sightings, const char *path, unsigned line)
{
    Guess *guess = g_memdup2(&(Guess){-1, path, line, 0}, sizeof(Guess));
    g_ptr_array_add(sightings->guesses, guess);
    return guess;
}

uint32_t place_of_type(uint32_t p, int64_t type)
{
    const uint32_t places[] = {PRP_TYPE_1(p), PRP_TYPE_2(p), p, p - 1, PRP_TYPE_1(p)};
    return type >= 1 && type <= 5 ? places[type - 1] : 0;
}

/* Returns 0 for none. With known factors, the types other than 5 are residues modulo the cofactor.
 */
static uint32_t place_of_prp_result(const Sighting *sighting, Statement statement)
{
    const uint32_t p = (uint32_t)statement.p;
    g_auto(Number) product;
    mpz_init(product);
    if (p % 2 == 0)
        return 0;
    if (statement.has_res64 && (!sighting->factors || statement.type == 5))
        return place_of_type(p, statement.type);
    if (!sighting->is_prime)
        return 0;
    if (!sighting->factors)
        return PRP_TYPE_1(p);
    return task_multiply_factors(product, sighting->factors, p, NULL) ? PRP_VERDICT(p) : 0;
}

bool sighting_place(Sighting *sighting, Statement statement)
{
    const bool has_types = statement.kind->has_residue_types;
    if (statement.p < 2U + statement.kind->has_base_3 || statement.p > MAX_EXPONENT ||
        statement.shift >= (int64_t)statement.p || (!statement.has_res64 && !sighting->is_prime))
        return false;
    const uint32_t p = (uint32_t)statement.p;
    const uint32_t total = job_most_iterations(statement.kind, p);
    if (!sighting->is_result && (statement.iteration < 1 || statement.iteration > total))
        return false;
    Residue *residue = &sighting->residue;
    const uint32_t squarings = sighting->is_result ? total : (uint32_t)statement.iteration;
    const bool is_typed = has_types && sighting->is_result;
    residue->p = p;
    residue->kind = statement.kind;
    residue->iteration = is_typed ? place_of_prp_result(sighting, statement) : squarings;
    /* A prime's residue is often left out. */
    residue->res64 =
        statement.has_res64 && residue->iteration != PRP_VERDICT(p) ? statement.res64 : has_types;
    /* For types 2 and 4, other programs end a squaring sooner. */
    const bool knows_shift =
        statement.shift >= 0 && p % 2 &&
        (!is_typed || sighting->is_llcl || (statement.type != 2 && statement.type != 4));
    residue->first_shift =
        knows_shift ? (int64_t)mersenne_shift_before((uint32_t)statement.shift, squarings, p) : -1;
    return !is_typed || residue->iteration;
}

bool sighting_is_certain(const Sighting *sighting)
{
    return !sighting->guess || sighting->guess->reading == sighting->reading;
}

bool sighting_is_possible(const Sighting *sighting)
{
    return sighting_is_certain(sighting) || sighting->guess->reading < 0;
}

static int compare_places(const void *first, const void *second)
{
    const Residue *a = &((const Sighting *)first)->residue,
                  *b = &((const Sighting *)second)->residue;
    const int64_t difference = a->p != b->p         ? (int64_t)a->p - b->p
                               : a->kind != b->kind ? g_strcmp0(a->kind->name, b->kind->name)
                                                    : (int64_t)a->iteration - b->iteration;
    return (difference > 0) - (difference < 0);
}

/* The sort is stable, so lines of one file at one place stay together and in order. */
void sightings_sort(Sightings *sightings)
{
    g_array_sort(sightings->all, compare_places);
    Sighting *all = (Sighting *)sightings->all->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < sightings->all->len; i++) {
        const bool corrects = !all[i].is_result && !all[i].is_reload && !all[i].guess;
        while (corrects && kept && !all[kept - 1].is_result && !all[kept - 1].guess &&
               all[kept - 1].path == all[i].path && compare_places(&all[kept - 1], &all[i]) == 0)
            kept--;
        all[kept++] = all[i];
    }
    g_array_set_size(sightings->all, kept);
}

static const Sighting *first_from(const GArray *sightings, Residue place)
{
    const Sighting *all = (const Sighting *)sightings->data;
    unsigned low = 0;
    for (unsigned high = sightings->len; low < high;) {
        const unsigned middle = (low + high) / 2;
        if (compare_places(&all[middle], &(Sighting){.residue = place}) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return all + low;
}

SightingRange sightings_of(const Sightings *sightings, uint32_t p, const JobKind *kind)
{
    return (SightingRange){
        first_from(sightings->all, (Residue){.p = p, .kind = kind}),
        first_from(sightings->all, (Residue){.p = p, .kind = kind, .iteration = UINT32_MAX})};
}
