#include "peers/peer_file.h"

#include "base/file.h"
#include "base/match.h"
#include "base/text.h"
#include "jobs/ll.h"
#include "jobs/prp.h"
#include "peers/foreign.h"
#include "peers/json_line.h"
#include "peers/line_forms.h"

#include <string.h>

/* No form is longer, and on such a line a pattern could take long to fail. */
#define MAX_FORM_BYTES 1000

/* Prime95's longest usual block of the Gerbicz check. */
#define PRIME95_BLOCK 1000

/* What one program's lines have said so far of one exponent. */
typedef struct {
    uint64_t p;
    TestSaid test;
    uint64_t iteration;  /* Of the last line. */
    uint64_t announced;  /* The iteration that a heading gave for the next line, or 0. */
    Guess *guess;        /* That its lines share, or NULL. */
    const char *factors; /* That a heading gave. */
    unsigned first;      /* The number of PeerResidues when it began. */
    unsigned test_first; /* The same for its test, which outlasts a restart of the program. */
} LoggedRun;

typedef struct {
    PeerResidues *peers;
    const char *path;
    unsigned line;
    Unread *unread;
    GHashTable *runs[N_PROGRAMS]; /* From an exponent to its LoggedRun. */
    uint64_t last_p[N_PROGRAMS];
} Reader;

typedef struct {
    GRegex **forms, *residue_like, *hash;
} Patterns;

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, NULL);
}

static const Patterns *patterns(void)
{
    static Patterns compiled;
    if (!compiled.forms) {
        compiled = (Patterns){g_new(GRegex *, n_line_forms), compile(residue_like_pattern),
                              compile(hash_pattern)};
        for (size_t i = 0; i < n_line_forms; i++)
            compiled.forms[i] = compile(line_forms[i].pattern);
    }
    return &compiled;
}

static void count_unread(const Reader *reader, unsigned line)
{
    Unread *unread = reader->unread;
    unread->first_line = unread->count++ ? MIN(unread->first_line, line) : line;
}

static void restart_run(const Reader *reader, LoggedRun *run, TestSaid test)
{
    *run = (LoggedRun){
        .p = run->p, .test = test, .first = reader->peers->all->len, .test_first = run->test_first};
}

static LoggedRun *find_run(Reader *reader, Program program, const GMatchInfo *match)
{
    if (match_has(match, "p"))
        reader->last_p[program] = match_number(match, "p", 10);
    LoggedRun *run = g_hash_table_lookup(reader->runs[program], &reader->last_p[program]);
    if (!run) {
        run = g_memdup2(
            &(LoggedRun){.p = reader->last_p[program], .test_first = reader->peers->all->len},
            sizeof(LoggedRun));
        restart_run(reader, run, SAYS_NOTHING);
        g_hash_table_insert(reader->runs[program], &run->p, run);
    }
    return run;
}

/* Prime95's results.txt names another base than 3 only at the end of the test. */
static void take_back_run(const Reader *reader, const LoggedRun *run)
{
    GArray *all = reader->peers->all;
    unsigned line = 0;
    for (unsigned i = run->first; i < all->len; i++) {
        PeerResidue *peer = &g_array_index(all, PeerResidue, i);
        if (peer->residue.p != run->p || !peer->is_third)
            continue;
        if (!peer->guess && peer->line != line)
            count_unread(reader, peer->line);
        line = peer->line;
        peer->residue.p = 0;
    }
}

/* The run has gone back to a save, so what it computed past that has no part in its result. */
static void undo_past(const Reader *reader, LoggedRun *run, uint64_t iteration)
{
    GArray *all = reader->peers->all;
    for (unsigned i = all->len; i-- > run->test_first;) {
        PeerResidue *peer = &g_array_index(all, PeerResidue, i);
        const TestSaid other = peer->residue.kind == &ll_kind ? SAYS_PRP : SAYS_LL;
        if (peer->residue.p != run->p || run->test == other)
            continue;
        if (peer->is_result || peer->residue.iteration <= iteration)
            break;
        peer->is_undone = true;
    }
    if (iteration == 0)
        run->test_first = all->len;
}

/* The multiple of the largest of 1, 5, 10, 50 and so on that is at most a block after `label`. */
static uint64_t roundest_from(uint64_t label)
{
    uint64_t roundest = label;
    for (uint64_t step = 5, i = 0; step < UINT32_MAX; step *= i++ % 2 ? 5 : 2)
        if ((label + step - 1) / step * step <= label + PRIME95_BLOCK)
            roundest = (label + step - 1) / step * step;
    return roundest;
}

/* One way to read a line. */
typedef struct {
    const JobKind *kind;
    uint64_t label; /* The iteration, as its program counts. */
    unsigned type;  /* Of a PRP result that states none. */
} Reading;

/* Without factors a PRP result has one of so many types. No line has more readings. */
#define N_TYPES 4

/* Where a residue falls on the end of a block of Prime95's Gerbicz check, its label is that of the
 * block's start, or one too low. The true one is a multiple of what its user asked for. */
static unsigned list_readings(Reading *readings, const LineForm *form, TestSaid test,
                              uint64_t label)
{
    unsigned count = 0;
    if (test != SAYS_PRP)
        readings[count++] = (Reading){&ll_kind, label, 0};
    if (test == SAYS_LL)
        return count;
    readings[count++] = (Reading){&prp_kind, label, 1};
    const uint64_t roundest = roundest_from(label);
    if (form->program == BY_PRIME95 && !(form->flags & FORM_RESULT) && roundest != label) {
        readings[count++] = (Reading){&prp_kind, roundest, 1};
        if (roundest != label + 1)
            readings[count++] = (Reading){&prp_kind, label + 1, 1};
    }
    return count;
}

/* For a PRP result in words that have stood for every type. A bare verdict is the same in all. */
static unsigned list_types(Reading *readings, const PeerResidue *result)
{
    const unsigned count = result->factors || result->is_prime ? 1 : N_TYPES;
    for (unsigned i = 0; i < count; i++)
        readings[i] = (Reading){&prp_kind, 0, result->factors ? 5 : i + 1};
    return count;
}

static bool place(PeerResidue *peer, const LineForm *form, const GMatchInfo *match, uint64_t p,
                  Reading reading)
{
    Statement statement = {
        reading.kind,
        p,
        reading.label,
        match_number(match, "res64", 16),
        match_has(match, "res64"),
        match_has(match, "shift") ? (int64_t)MIN(match_number(match, "shift", 10), UINT32_MAX) : -1,
        match_has(match, "type") ? (int64_t)match_number(match, "type", 10) : reading.type};
    /* Prime95's iteration N shows s(N - 2), or x(N + 1) / 3. */
    if (form->program == BY_PRIME95 && !peer->is_result) {
        peer->is_third = reading.kind == &prp_kind;
        statement.iteration = peer->is_third ? reading.label + 1 : reading.label - 2;
    }
    /* GpuOwl's result tells its type by where it ended. */
    if (peer->is_result && reading.label)
        statement.type = reading.label == p ? 1 : reading.label == p - 1 ? 4 : 0;
    return peer_residue_place(peer, statement);
}

static bool add_readings(const Reader *reader, const LineForm *form, const GMatchInfo *match,
                         LoggedRun *run, uint64_t label)
{
    const bool is_result = form->flags & FORM_RESULT, is_prime = match_has(match, "prime");
    const bool lacks_type = form->flags & FORM_UNSURE && is_result && form->test == SAYS_PRP;
    const char *factors = lacks_type ? run->factors : match_factors(match);
    const bool is_unsure = form->flags & FORM_UNSURE && !factors;
    const PeerResidue common = {.path = reader->path,
                                .line = reader->line,
                                .is_result = is_result,
                                .has_verdict = is_result && (is_prime || !is_unsure),
                                .is_prime = is_prime,
                                .factors = factors,
                                .is_llcl = form->program == BY_LLCL,
                                .is_reload = form->flags & FORM_RELOAD};
    Reading readings[N_TYPES];
    const unsigned count = lacks_type ? list_types(readings, &common)
                                      : list_readings(readings, form, run->test, label);
    /* Which test it is holds for the run; the other doubts are each line's own. */
    const bool has_own_doubt = count > (run->test == SAYS_NOTHING ? 2 : 1);
    /* Prime95's interim residues of a cofactor are modulo M only for type 5, which they do not
     * state. */
    const bool is_guess = count > 1 || is_unsure || (factors && !is_result && !common.is_llcl);
    Guess *own_guess = NULL, **guess = has_own_doubt ? &own_guess : &run->guess;
    bool is_read = false;
    for (unsigned i = 0; i < count; i++) {
        PeerResidue peer = common;
        if (!place(&peer, form, match, run->p, readings[i]))
            continue;
        if (is_guess && !*guess)
            *guess = peer_residues_add_guess(reader->peers, reader->path, reader->line);
        peer.guess = is_guess ? *guess : NULL;
        peer.reading = has_own_doubt ? (int)i : readings[i].kind == &prp_kind;
        g_array_append_val(reader->peers->all, peer);
        is_read = true;
    }
    if (is_read && is_guess)
        (*guess)->lines++;
    return is_read;
}

/* Returns false if the line has a residue that cannot be compared. */
static bool take_form(Reader *reader, const LineForm *form, const GMatchInfo *match)
{
    LoggedRun *run = find_run(reader, form->program, match);
    const bool is_result = form->flags & FORM_RESULT, has_label = match_has(match, "k");
    const uint64_t label = has_label   ? MIN(match_number(match, "k", 10), UINT32_MAX)
                           : is_result ? 0
                                       : run->announced;
    if (form->flags & FORM_HEADING) {
        restart_run(reader, run, form->test);
        run->announced = has_label ? label : 0;
        run->factors = match_factors(match);
        return true;
    }
    /* A count that falls back with no word may be that of another test. */
    if (!is_result && !(form->flags & FORM_RELOAD) && label <= run->iteration)
        restart_run(reader, run, SAYS_NOTHING);
    if (form->test == SAYS_OTHER)
        take_back_run(reader, run);
    const bool stays_other = form->program == BY_PRIME95 && run->test == SAYS_OTHER && !is_result;
    if (form->test != SAYS_NOTHING && !stays_other &&
        (form->test != run->test || form->test == SAYS_OTHER))
        restart_run(reader, run, form->test);
    if (form->flags & FORM_RELOAD && run->test != SAYS_OTHER)
        undo_past(reader, run, label);
    run->iteration = label;
    run->announced = 0;
    const bool is_start = has_label && label == 0;
    const bool is_read =
        run->test != SAYS_OTHER && (is_start || add_readings(reader, form, match, run, label));
    if (is_result)
        restart_run(reader, run, SAYS_NOTHING);
    return is_read;
}

static bool take_json(const Reader *reader, const char *text)
{
    Guess *guess = NULL;
    for (unsigned type = 1; type <= N_TYPES; type++) {
        PeerResidue peer = {.path = reader->path, .line = reader->line, .reading = (int)type};
        bool is_unsure;
        if (!json_line_read(&peer, text, type, &is_unsure))
            return false;
        if (is_unsure && !guess) {
            guess = peer_residues_add_guess(reader->peers, reader->path, reader->line);
            guess->lines = 1;
        }
        peer.guess = guess;
        g_array_append_val(reader->peers->all, peer);
        if (!is_unsure || peer.factors)
            break;
    }
    return true;
}

/* Returns false if the line seems to hold a residue, and none was taken. */
static bool take_line(Reader *reader, const GString *line)
{
    const char *brace = strchr(line->str, '{');
    if (line->len == 0 || (brace && take_json(reader, brace)))
        return true;
    for (size_t i = 0; i < n_line_forms && line->len <= MAX_FORM_BYTES; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(patterns()->forms[i], line->str, 0, &match))
            return take_form(reader, &line_forms[i], match);
    }
    return !g_regex_match(patterns()->residue_like, line->str, 0, NULL) ||
           g_regex_match(patterns()->hash, line->str, 0, NULL);
}

static void drop_taken_back(GArray *all, unsigned first)
{
    unsigned kept = first;
    for (unsigned i = first; i < all->len; i++)
        if (g_array_index(all, PeerResidue, i).residue.p)
            g_array_index(all, PeerResidue, kept++) = g_array_index(all, PeerResidue, i);
    g_array_set_size(all, kept);
}

static void read_text(Reader *reader, const Text *text)
{
    const unsigned first = reader->peers->all->len;
    for (Program program = 0; program < N_PROGRAMS; program++)
        reader->runs[program] = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    g_auto(TextLine) line = {0};
    while (text_next_line(text, &line)) {
        reader->line = line.number;
        if (!take_line(reader, line.content))
            count_unread(reader, line.number);
    }
    drop_taken_back(reader->peers->all, first);
    for (Program program = 0; program < N_PROGRAMS; program++)
        g_hash_table_unref(reader->runs[program]);
}

bool peer_file_read(PeerResidues *peers, const char *path, Unread *unread, GError **error)
{
    *unread = (Unread){0};
    g_autoptr(GBytes) bytes = file_read(path, FOREIGN_MAX_BYTES, error);
    if (!bytes)
        return false;
    g_autofree char *name = g_path_get_basename(path);
    g_auto(Foreign) foreign;
    g_autoptr(GError) failure = NULL;
    if (foreign_decode(&foreign, bytes, name, &failure)) {
        g_array_append_vals(peers->all,
                            &(PeerResidue){.residue = foreign_residue(&foreign), .path = path}, 1);
        return true;
    }
    if (foreign.program)
        return fail(error, LLCL_ERROR_USAGE, "%s is a checkpoint of %s, but %s", path,
                    foreign.program, failure->message);
    g_autoptr(Checkpoint) own = checkpoint_decode(bytes, NULL);
    if (own && own->task.kind->prime_name) {
        g_array_append_vals(peers->all,
                            &(PeerResidue){.residue = residue_of(own),
                                           .path = path,
                                           .is_llcl = true,
                                           .factors = own->task.factors},
                            1);
        return true;
    }
    g_autoptr(Text) text = text_decode(bytes);
    read_text(&(Reader){.peers = peers, .path = path, .unread = unread}, text);
    return true;
}
