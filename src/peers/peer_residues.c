#include "peers/peer_residues.h"

#include "math/exponent.h"

PeerResidues peer_residues_new(void)
{
    return (PeerResidues){g_array_sized_new(false, false, sizeof(PeerResidue), 1),
                          g_ptr_array_new_with_free_func(g_free)};
}

void peer_residues_clear(PeerResidues *peers)
{
    g_clear_pointer(&peers->all, g_array_unref);
    g_clear_pointer(&peers->guesses, g_ptr_array_unref);
}

Guess *peer_residues_add_guess(PeerResidues *peers, const char *path, unsigned line)
{
    Guess *guess = g_memdup2(&(Guess){-1, path, line, 0}, sizeof(Guess));
    g_ptr_array_add(peers->guesses, guess);
    return guess;
}

uint32_t place_of_type(uint32_t p, int64_t type)
{
    const uint32_t places[] = {PRP_TYPE_1(p), PRP_TYPE_2(p), p, p - 1, PRP_TYPE_1(p)};
    return type >= 1 && type <= 5 ? places[type - 1] : 0;
}

/* Returns 0 for none. With known factors, the types other than 5 are residues modulo the cofactor.
 */
static uint32_t place_of_prp_result(const PeerResidue *peer, Statement statement)
{
    const uint32_t p = (uint32_t)statement.p;
    g_auto(Number) product;
    mpz_init(product);
    if (p % 2 == 0)
        return 0;
    if (statement.has_res64 && (!peer->factors || statement.type == 5))
        return place_of_type(p, statement.type);
    if (!peer->is_prime)
        return 0;
    if (!peer->factors)
        return PRP_TYPE_1(p);
    return task_multiply_factors(product, peer->factors, p, NULL) ? PRP_VERDICT(p) : 0;
}

bool peer_residue_place(PeerResidue *peer, Statement statement)
{
    const bool has_types = statement.kind->has_residue_types;
    if (statement.p < 2U + statement.kind->has_base_3 || statement.p > MAX_EXPONENT ||
        statement.shift >= (int64_t)statement.p || (!statement.has_res64 && !peer->is_prime))
        return false;
    const uint32_t p = (uint32_t)statement.p;
    const uint32_t total = job_most_iterations(statement.kind, p);
    if (!peer->is_result && (statement.iteration < 1 || statement.iteration > total))
        return false;
    Residue *residue = &peer->residue;
    const uint32_t squarings = peer->is_result ? total : (uint32_t)statement.iteration;
    const bool is_typed = has_types && peer->is_result;
    residue->p = p;
    residue->kind = statement.kind;
    residue->iteration = is_typed ? place_of_prp_result(peer, statement) : squarings;
    /* A prime's residue is often left out. */
    residue->res64 =
        statement.has_res64 && residue->iteration != PRP_VERDICT(p) ? statement.res64 : has_types;
    /* For types 2 and 4, other programs end a squaring sooner. */
    const bool knows_shift =
        statement.shift >= 0 && p % 2 &&
        (!is_typed || peer->is_llcl || (statement.type != 2 && statement.type != 4));
    residue->first_shift =
        knows_shift ? (int64_t)mersenne_shift_before((uint32_t)statement.shift, squarings, p) : -1;
    return !is_typed || residue->iteration;
}

bool peer_residue_is_certain(const PeerResidue *peer)
{
    return !peer->guess || peer->guess->reading == peer->reading;
}

bool peer_residue_is_possible(const PeerResidue *peer)
{
    return peer_residue_is_certain(peer) || peer->guess->reading < 0;
}

static int compare_places(const void *first, const void *second)
{
    const Residue *a = &((const PeerResidue *)first)->residue,
                  *b = &((const PeerResidue *)second)->residue;
    const int64_t difference = a->p != b->p         ? (int64_t)a->p - b->p
                               : a->kind != b->kind ? g_strcmp0(a->kind->name, b->kind->name)
                                                    : (int64_t)a->iteration - b->iteration;
    return (difference > 0) - (difference < 0);
}

/* The sort is stable, so lines of one file at one place stay together and in order. */
void peer_residues_sort(PeerResidues *peers)
{
    g_array_sort(peers->all, compare_places);
    PeerResidue *all = (PeerResidue *)peers->all->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < peers->all->len; i++) {
        const bool corrects = !all[i].is_result && !all[i].is_reload && !all[i].guess;
        while (corrects && kept && !all[kept - 1].is_result && !all[kept - 1].guess &&
               all[kept - 1].path == all[i].path && compare_places(&all[kept - 1], &all[i]) == 0)
            kept--;
        all[kept++] = all[i];
    }
    g_array_set_size(peers->all, kept);
}

static const PeerResidue *first_from(const GArray *peers, Residue place)
{
    const PeerResidue *all = (const PeerResidue *)peers->data;
    unsigned low = 0;
    for (unsigned high = peers->len; low < high;) {
        const unsigned middle = (low + high) / 2;
        if (compare_places(&all[middle], &(PeerResidue){.residue = place}) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return all + low;
}

PeerRange peer_residues_of(const PeerResidues *peers, uint32_t p, const JobKind *kind)
{
    return (PeerRange){
        first_from(peers->all, (Residue){.p = p, .kind = kind}),
        first_from(peers->all, (Residue){.p = p, .kind = kind, .iteration = UINT32_MAX})};
}
