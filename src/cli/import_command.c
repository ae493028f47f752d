/* llcl import FILE, or DIR */
#include "base/file.h"
#include "cli/commands.h"
#include "cli/hardware.h"
#include "cli/import_folder.h"
#include "cli/output.h"
#include "peers/foreign.h"
#include "peers/foreign_folder.h"
#include "run/import.h"
#include "run/inputs.h"

static bool resolve_product(Settings *settings, const Foreign *foreign, GError **error)
{
    Checkpoint *state = foreign->state;
    g_autoptr(Engine) engine =
        hardware_open_engine(settings, state->p, foreign->block, IMPORT_REGISTERS, error);
    BatchedEngine batched = {.engine = engine, .batch_size = batch_size_new(false)};
    return engine && import_resolve_product(state, foreign->block, &batched, error) &&
           ((mersenne_res64(state->residue) == foreign->res64 &&
             state->iteration % foreign->block == 0) ||
            fail(error, LLCL_ERROR_DAMAGED, "its data does not give the residue in its header"));
}

static char *describe_next_step(const Checkpoint *state, bool is_queued)
{
    if (is_queued)
        return g_strdup("`llcl run` goes on from there");
    if (inputs_lack_factors(&state->task))
        return g_strdup_printf(
            "It tests a cofactor, and the save does not name the factors: `llcl run` "
            "goes on from there with the line PRP=1,2,%u,-1,\"FACTOR,...\"",
            state->p);
    return g_strdup_printf("`llcl M%u%s` goes on from there", state->p, state->task.kind->option);
}

static bool read_point(const void *path, Checkpoint *point, GError **error)
{
    return foreign_folder_read_point(path, point->p, point->iteration, point->residue, error);
}

static bool decline_point(const void *program, Checkpoint *point G_GNUC_UNUSED, GError **error)
{
    return fail(error, LLCL_ERROR_USAGE, "this save is %s's", (const char *)program);
}

static PointSource points_of(const Foreign *foreign, const char *path)
{
    return g_str_equal(foreign->program, "PRPLL") ? (PointSource){read_point, path}
                                                  : (PointSource){decline_point, foreign->program};
}

static bool import_file(Settings *settings, const char *path, bool is_queued, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, FOREIGN_MAX_BYTES, error);
    if (!bytes)
        return false;
    g_autofree char *name = g_path_get_basename(path);
    g_auto(Foreign) foreign;
    if (!foreign_decode(&foreign, bytes, name, error) ||
        (foreign.block && !resolve_product(settings, &foreign, error)) ||
        (foreign.state->task.kind->has_proof && !settings_open_proof_dir(settings, error)) ||
        !import_state(foreign.state, &settings->run.storage, settings->run.request.fresh,
                      points_of(&foreign, path), output_notice, error)) {
        g_prefix_error(error, "cannot import %s: ", path);
        return false;
    }

    const Checkpoint *state = foreign.state;
    g_autofree char *next = describe_next_step(state, is_queued);
    const unsigned power =
        state->task.kind->has_proof
            ? proof_store_power((ProofStore){settings->run.storage.dir, state->p})
            : 0;
    output_line(json_pack("{ss ss sI ss sI sI sb si}", "type", "import", "program", foreign.program,
                          "exponent", (json_int_t)state->p, "worktype", state->task.kind->name,
                          "iteration", (json_int_t)state->iteration, "shift",
                          (json_int_t)state->shift, "needs-factors",
                          inputs_lack_factors(&state->task), "proof-power", power),
                "Imported M%u%s at iteration %u from %s, with its shift. %s.", state->p,
                state->task.kind->label, state->iteration, foreign.program, next);
    return true;
}

bool import_command(Settings *settings, char **operands, GError **error)
{
    if (g_strv_length(operands) != 1)
        return fail(error, LLCL_ERROR_USAGE,
                    "give one checkpoint or folder, as in `llcl import c82589933`");
    return g_file_test(*operands, G_FILE_TEST_IS_DIR)
               ? import_folder(settings, *operands, import_file, error)
               : import_file(settings, *operands, false, error);
}
