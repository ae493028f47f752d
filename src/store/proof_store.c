#include "store/proof_store.h"

#include "base/file.h"
#include "jobs/prp.h"
#include "math/proof_layout.h"
#include "os/resources.h"
#include "store/folder.h"
#include "store/lock.h"

#include <glib/gstdio.h>
#include <string.h>

#define POINT_PATTERN "[0-9]{10}\\.residue"

/* Notes with a path: of the residues' folder, in the store; and of the work folder, in that one. */
#define PLACE_NAME "place"
#define OWNER_NAME "owner"
#define MAX_NOTE_BYTES 65536

/* A checkpoint with work ahead is three residues. */
#define CHECKPOINT_RESIDUES 3

/* Left free for logs, results and other users of the disk. */
#define SPARE_BYTES 100000000

G_GNUC_PRINTF(2, 3) static char *path_of(ProofStore store, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *folder = folder_name(store.dir, store.p);
    return g_build_filename(folder, "proof", name, NULL);
}

static char *store_path(ProofStore store)
{
    return path_of(store, "%s", "");
}

static char *read_note(const char *folder, const char *name)
{
    g_autofree char *note = g_build_filename(folder, name, NULL);
    g_autoptr(GBytes) text = file_read_kept(note, MAX_NOTE_BYTES, NULL);
    return text && g_bytes_get_size(text) ? g_strdup(g_bytes_get_data(text, NULL)) : NULL;
}

static bool write_note(const char *folder, const char *name, const char *text)
{
    g_autofree char *note = g_build_filename(folder, name, NULL);
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    return file_replace(note, bytes, NULL);
}

/* The other folder that the store at `path` keeps its residues in, or NULL. */
static char *read_place(const char *dir, const char *path)
{
    g_autofree char *place = read_note(path, PLACE_NAME);
    return place ? g_build_filename(g_path_is_absolute(place) ? "" : dir, place, NULL) : NULL;
}

static char *place_of(ProofStore store)
{
    g_autofree char *path = store_path(store);
    return read_place(store.dir, path);
}

/* The folder that has the residues, and a file in it. */
static char *data_dir(ProofStore store)
{
    char *place = place_of(store);
    return place ? place : store_path(store);
}

static char *data_path(ProofStore store, const char *start, int digits, uint32_t number,
                       const char *end)
{
    g_autofree char *dir = data_dir(store);
    g_autofree char *name = g_strdup_printf("%s%0*u%s", start, digits, number, end);
    return g_build_filename(dir, name, NULL);
}

#define point_path(store, iteration) data_path(store, "", 10, iteration, ".residue")
#define middle_path(store, level) data_path(store, "middle-", 1, level, ".residue")
#define built_path(store, power) data_path(store, "", 1, power, ".built")

bool proof_store_check_place(ProofStore store, GError **error)
{
    g_autofree char *place = place_of(store), *path = store_path(store);
    return !place || g_file_test(place, G_FILE_TEST_IS_DIR) ||
           fail(error, LLCL_ERROR_FILE,
                "the proof's residues are in %s, which is not there; mount its disk, or delete %s "
                "to go on without a proof",
                place, path);
}

/* One store may have two paths, as in a container. */
static bool is_copy_of(ProofStore store, ProofStore other)
{
    g_autofree char *place = place_of(store), *other_place = place_of(other);
    g_autofree char *note = path_of(store, PLACE_NAME), *other_note = path_of(other, PLACE_NAME);
    const OsStatus own = os_path_status(note), others = os_path_status(other_note);
    return g_strcmp0(place, other_place) == 0 &&
           memcmp(own.version, others.version, sizeof own.version) != 0;
}

bool proof_store_take_place(ProofStore store, GError **error)
{
    g_autofree char *place = place_of(store), *dir = os_path_resolve(store.dir);
    if (!proof_store_check_place(store, error))
        return false;
    g_autofree char *owner = place ? read_note(place, OWNER_NAME) : NULL;
    if (!place || !dir || g_strcmp0(owner, dir) == 0)
        return true;
    g_autofree char *path = store_path(store);
    if (owner && is_copy_of(store, (ProofStore){owner, store.p}))
        return fail(error, LLCL_ERROR_FILE,
                    "the proof's residues in %s belong to the same test in %s; delete llcl-%u "
                    "there to go on with them here, or %s to go on without a proof",
                    place, owner, store.p, path);
    write_note(place, OWNER_NAME, dir);
    return true;
}

/* The points, the middles and the proof. */
uint64_t proof_store_need(uint32_t p, unsigned power)
{
    return power ? mersenne_bytes(p) * ((1U << power) + 2 * power) : 0;
}

/* The power is in a name, so that it can be lowered on a full disk. */
unsigned proof_store_power(ProofStore store)
{
    g_autofree char *path = store_path(store);
    g_autoptr(GArray) powers = file_list_numbers(path, "power-([1-9]|1[0-2])", NULL);
    return powers->len ? g_array_index(powers, uint32_t, 0) : 0;
}

bool proof_store_is_asked(ProofStore store)
{
    g_autofree char *mark = path_of(store, "asked");
    return file_is_named(mark);
}

void proof_store_mark_asked(ProofStore store)
{
    g_autofree char *mark = path_of(store, "asked");
    if (!file_is_named(mark))
        file_touch(mark, NULL);
}

bool proof_store_is_empty(ProofStore store)
{
    g_autofree char *path = data_dir(store);
    g_autoptr(GPtrArray) paths = file_list(path, ".*\\.(residue|built)", NULL);
    return paths && paths->len == 0;
}

static int64_t bytes_of_points(ProofStore store, const char *path)
{
    g_autofree char *place = read_place(store.dir, path);
    g_autoptr(GPtrArray) points = file_list(place ? place : path, POINT_PATTERN, NULL);
    return (int64_t)(points ? points->len * mersenne_bytes(store.p) : 0);
}

static int64_t bytes_set_aside(ProofStore store)
{
    g_autofree char *folder = folder_name(store.dir, store.p);
    g_autoptr(GPtrArray) paths = file_list(folder, "proof\\..+", NULL);
    int64_t bytes = 0;
    for (unsigned i = 0; paths && i < paths->len; i++)
        bytes += bytes_of_points(store, paths->pdata[i]);
    return bytes;
}

/* On the disk of the test's own folder. One that does not tell is taken to have room. */
static uint64_t free_bytes(ProofStore store)
{
    g_autofree char *folder = folder_name(store.dir, store.p);
    return os_disk_free_bytes(folder);
}

/* What is left of the budget and of the disk once the other stores are full. The two places may be
 * on one disk, so every store and checkpoint counts against either. */
static int64_t room_left(ProofStore store, ProofBudget budget, const char *place)
{
    int64_t in_budget = (int64_t)budget.bytes;
    int64_t on_disk = (int64_t)(place ? os_disk_free_bytes(place) : free_bytes(store)) -
                      SPARE_BYTES -
                      (int64_t)(mersenne_bytes(store.p) * CHECKPOINT_RESIDUES *
                                (budget.checkpoints + 2ULL) * budget.workers);
    g_autoptr(GArray) exponents = folder_list(store.dir);
    for (unsigned i = 0; i < exponents->len; i++) {
        const ProofStore other = {store.dir, g_array_index(exponents, uint32_t, i)};
        const int64_t need = (int64_t)proof_store_need(other.p, proof_store_power(other));
        g_autofree char *path = store_path(other);
        in_budget -= need + bytes_set_aside(other);
        on_disk -= need ? need - bytes_of_points(other, path) : 0;
    }
    return MIN(MIN(in_budget, on_disk), (int64_t)(budget.bytes / budget.workers));
}

/* Work folders may share a place, and stores that are set aside stay in it, so each has a name of
 * its own. The folder is made first, since a note without it stops the test. A place
 * inside the work folder is noted from there, so that it moves along. */
static bool make_place(ProofStore store, const char *place)
{
    g_autofree char *name = g_strdup_printf("llcl-%u-%08x", store.p, g_random_int());
    g_autofree char *path = g_build_filename(place, name, NULL), *note = path_of(store, PLACE_NAME);
    g_autofree char *folder = store_path(store), *dir = os_path_resolve(store.dir);
    const bool is_inside = dir && g_str_has_prefix(path, dir) && path[strlen(dir)] == '/';
    return file_is_named(note) ||
           (file_make_dir(path, 0777, NULL) &&
            write_note(folder, PLACE_NAME, is_inside ? path + strlen(dir) + 1 : path) &&
            proof_store_take_place(store, NULL));
}

unsigned proof_store_reserve(ProofStore store, unsigned least, unsigned most, ProofBudget budget)
{
    /* Without it, two tests may at worst count on the same room. */
    g_autoptr(Claim) claim = lock_claim_briefly(store.dir, ".proof-budget.llcl");
    g_autofree char *place = budget.place ? os_path_resolve(budget.place) : NULL;
    const int64_t room = room_left(store, budget, place);
    unsigned power = most;
    while (power && (int64_t)proof_store_need(store.p, power) > room)
        power--;
    g_autofree char *folder = store_path(store), *mark = path_of(store, "power-%u", power);
    const bool is_reserved = power >= MAX(least, 1U) && file_make_dir(folder, 0777, NULL) &&
                             (!place || make_place(store, place)) && file_touch(mark, NULL);
    return is_reserved ? power : 0;
}

void proof_store_lower(ProofStore store, unsigned power)
{
    g_autofree char *folder = store_path(store), *data = data_dir(store);
    if (power == 0) {
        file_remove_matching(data,
                             "(.*\\.(residue|built)|" OWNER_NAME ")(" FILE_TEMPORARY_SUFFIX ")?");
        file_remove_matching(folder, "[^.].*");
        g_rmdir(data);
        g_rmdir(folder);
        return;
    }
    const unsigned before = proof_store_power(store);
    g_autofree char *from = path_of(store, "power-%u", before);
    g_autofree char *to = path_of(store, "power-%u", power);
    if (power < before)
        file_move(from, to, NULL);
    file_remove_matching(data, ".*" FILE_TEMPORARY_SUFFIX);
    for (uint32_t index = 1; power < before && index < 1U << before; index++) {
        g_autofree char *path = point_path(store, proof_point(store.p, before, index));
        if (index % (1U << (before - power)) != 0)
            g_unlink(path);
    }
}

bool proof_store_disk_is_full(ProofStore store)
{
    g_autofree char *place = place_of(store);
    return !place &&
           free_bytes(store) < (CHECKPOINT_RESIDUES + 1) * mersenne_bytes(store.p) + 65536;
}

bool proof_store_put_point(ProofStore store, const Checkpoint *state, GError **error)
{
    g_autofree char *path = point_path(store, state->iteration);
    return checkpoint_write(state, path, error);
}

Checkpoint *proof_store_get_point(ProofStore store, uint32_t iteration, GError **error)
{
    g_autofree char *path = point_path(store, iteration);
    g_autoptr(Checkpoint) state = checkpoint_read(path, store.p, error);
    os_file_uncache(path); /* Otherwise that takes its time when the points are deleted. */
    if (!state || state->iteration == iteration)
        return g_steal_pointer(&state);
    fail(error, LLCL_ERROR_DAMAGED, "%s is for iteration %u", path, state->iteration);
    return NULL;
}

void proof_store_put_middle(ProofStore store, unsigned level, mpz_srcptr middle)
{
    g_autofree char *path = middle_path(store, level);
    g_unlink(path);
    if (!middle)
        return;
    g_autoptr(Checkpoint) record =
        checkpoint_new(&(Checkpoint){.p = store.p, .task.kind = &prp_kind});
    mpz_set(record->residue, middle);
    /* Not synced: one that a crash damages is built again. */
    g_autoptr(GBytes) bytes = checkpoint_encode(record);
    file_append(path, bytes, false, NULL);
}

bool proof_store_get_middle(ProofStore store, unsigned level, mpz_ptr middle)
{
    g_autofree char *path = middle_path(store, level);
    g_autoptr(Checkpoint) record = checkpoint_read(path, store.p, NULL);
    if (record)
        mpz_swap(middle, record->residue);
    return record;
}

bool proof_store_put_proof(ProofStore store, unsigned power, GBytes *proof, GError **error)
{
    g_autofree char *folder = data_dir(store), *path = built_path(store, power);
    if (file_replace(path, proof, NULL))
        return true;
    file_remove_matching(folder, POINT_PATTERN);
    return file_replace(path, proof, error);
}

unsigned proof_store_note_failure(ProofStore store)
{
    g_autofree char *folder = store_path(store);
    g_autoptr(GPtrArray) marks = file_list(folder, "failed-[0-9]+", NULL);
    g_autofree char *mark = path_of(store, "failed-%u", marks ? marks->len + 1 : 1);
    return marks && file_touch(mark, NULL) ? marks->len + 1 : UINT_MAX;
}

/* The second name is for a proof that finds another under the first. */
static char *published_path(ProofStore store, ProofRecord proof, bool is_second)
{
    g_autofree char *name = g_strdup_printf("%u-%u%s%.8s.proof", store.p, proof.power,
                                            is_second ? "-" : "", is_second ? proof.md5 : "");
    return g_build_filename(store.dir, "proof", name, NULL);
}

char *proof_store_published_path(ProofStore store, ProofRecord proof)
{
    g_autofree char *second = published_path(store, proof, true);
    return g_file_test(second, G_FILE_TEST_EXISTS) ? g_steal_pointer(&second)
                                                   : published_path(store, proof, false);
}

static bool move_into_place(ProofStore store, const char *from, ProofRecord proof, GError **error)
{
    for (int is_second = 0; is_second <= 1; is_second++) {
        g_autofree char *to = published_path(store, proof, is_second),
                        *dir = g_path_get_dirname(to);
        g_autoptr(GBytes) there =
            file_make_dir(dir, 0777, error) ? file_read_kept(to, G_MAXSSIZE, error) : NULL;
        if (!there)
            return false;
        g_autofree char *md5 = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, there);
        if (g_bytes_get_size(there) == 0 || g_str_equal(md5, proof.md5))
            return file_move(from, to, error);
    }
    return fail(error, LLCL_ERROR_FILE, "other files have both names that %s could get", from);
}

bool proof_store_publish(ProofStore store, ProofRecord proof, GError **error)
{
    g_autofree char *from = built_path(store, proof.power);
    if (proof.power && !proof_store_take_place(store, error))
        return false;
    if (proof.power && !os_path_is_missing(from) && !move_into_place(store, from, proof, error))
        return false;
    proof_store_lower(store, 0);
    return true;
}
