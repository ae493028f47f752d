#include "store/result.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Prime95's saturating counters. */
static uint32_t error_code(ErrorCounts errors)
{
    return MIN(errors.jacobi, 15U) << 4 | MIN(errors.roundoff, 63U) << 8 |
           MIN(errors.stuck, 1U) << 14 | MIN(errors.device, 15U) << 16 |
           MIN(errors.repeated, 63U) << 24;
}

char *result_format(const Checkpoint *final, const char *user, const char *computer)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *timestamp = g_date_time_format(now, "%Y-%m-%d %H:%M:%S");
    g_autofree char *res64 = g_strdup_printf("%016" PRIX64, mersenne_res64(final->residue));
    g_autofree char *code = g_strdup_printf("%08X", error_code(final->errors));
    json_auto_t *result = json_pack(
        "{ss sI ss ss so* sI ss s{sI sI} s{ss ss} ss ss* ss*}", "status",
        mpz_sgn(final->residue) ? "C" : "P", "exponent", (json_int_t) final->p, "worktype", "LL",
        "res64", res64, "fft-length", final->length ? json_integer(final->length) : NULL,
        "shift-count", (json_int_t) final->shift, "error-code", code, "errors", "Roundoff",
        (json_int_t) final->errors.roundoff, "Jacobi", (json_int_t) final->errors.jacobi, "program",
        "name", "llcl", "version", LLCL_VERSION, "timestamp", timestamp, "user", user, "computer",
        computer);
    return json_dumps(result, 0);
}

/* What must be appended for the file to hold the line: nothing, the rest of it where a crash cut it
 * short, or all of it on a line of its own. */
static char *missing_text(const char *contents, size_t size, const char *line)
{
    const char *newline = memrchr(contents, '\n', size);
    const char *tail = newline ? newline + 1 : contents;
    const size_t tail_size = size - (size_t)(tail - contents);
    if (tail_size && tail_size <= strlen(line) && memcmp(tail, line, tail_size) == 0)
        return g_strconcat(line + tail_size, "\n", NULL);
    if (memmem(contents, size, line, strlen(line)))
        return g_strdup("");
    return g_strconcat(tail_size ? "\n" : "", line, "\n", NULL);
}

static bool append_locked(int file, const char *path, const char *line, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, G_MAXSSIZE, error);
    if (!bytes)
        return false;
    size_t size;
    const char *contents = g_bytes_get_data(bytes, &size);
    g_autofree char *text = missing_text(contents, size, line);
    for (const char *rest = text; *rest;) {
        const ssize_t written = write(file, rest, strlen(rest));
        if (written < 0)
            return file_fail(error, "write to", path);
        rest += written;
    }
    return fsync(file) == 0 || file_fail(error, "sync", path);
}

/* A new file is durable only once its folder is. */
static bool sync_folder(const char *dir, GError **error)
{
    const int folder = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool synced =
        (folder >= 0 && (fsync(folder) == 0 || errno == EINVAL)) || file_fail(error, "sync", dir);
    if (folder >= 0)
        close(folder);
    return synced;
}

bool result_append(const char *dir, const char *line, GError **error)
{
    g_autofree char *path = g_build_filename(dir, "results.txt", NULL);
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return file_fail(error, "open", path);
    /* Tests of other exponents may share the file. */
    const bool appended = (flock(file, LOCK_EX) == 0 || file_fail(error, "lock", path)) &&
                          append_locked(file, path, line, error);
    close(file);
    return appended && sync_folder(dir, error);
}
